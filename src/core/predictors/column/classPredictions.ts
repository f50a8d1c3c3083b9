import { classNamesOf, classSpeller } from '../../data/classNames';
import type { Layout, Row } from '../../data/dataset';
import { labelMatcher, relabeller, statedLabels, valueMatcher, type Label } from '../../data/labels';
import { listIn, valuesIn } from '../../data/lists';
import { inputError } from '../../diagnostics';
import { quote } from '../../names';
import type { ReadSettings } from '../../settings/read';
import { howPredictionsAreWritten } from './relabelling';

type Reading = (value: string) => string | undefined;

/**
 * The label of each prediction that is a number, where a number does not say which of Hugging Face's classes it is: the
 * classes 0 to 4 may be named 1 to 5. The whole column decides. Undefined where a prediction can be matched by itself.
 */
export function labelsOfClassPredictions(
  { settings, placeOf }: ReadSettings,
  labels: Label[],
  { layout, rows, column }: { layout: Layout; rows: Row[]; column: number },
): Map<string, string> | undefined {
  const names = classNamesOf(layout, layout.gold);
  if (!names) return undefined;
  const numbers = names.map((_, number) => String(number));
  const [nameOf, numberOf, match] = [valueMatcher(names), valueMatcher(numbers), labelMatcher(labels)];
  const spelt = classSpeller(names, statedLabels(settings.labels), Object.keys(layout.relabel ?? {}));
  const relabelled = relabeller(layout.relabel);
  const asClass = (number = '') => match(relabelled(spelt(number)));
  const asNumber: Reading = (value) => asClass(numberOf(value));
  const asName: Reading = (value) => asClass(numbers[names.indexOf(nameOf(value) ?? '')]);

  const cells = [...new Set(rows.map((row) => row.cells[column]!))].flatMap((cell) => {
    const [value, another] = valuesIn(listIn(cell) ?? [cell]);
    return value?.trim() && another === undefined && Number.isFinite(Number(value)) ? { cell, value } : [];
  });
  const labelsBy = (read: Reading) => new Map(cells.map(({ cell, value }) => [cell, read(value) ?? '']));
  const ownNames = layout.classNames?.get(column);
  if (ownNames?.every((name) => nameOf(name) !== undefined))
    return labelsBy((value) => asName(ownNames[Number(value)] ?? ''));
  if (numbers.every((number, i) => (nameOf(number) ?? names[i]) === names[i])) return undefined;

  const stated = settings.model?.relabel;
  const readings = stated === undefined ? [asNumber, match, asName] : stated ? [asNumber, asName] : [match];
  const fitOf = (read: Reading) => cells.filter(({ value }) => read(value) !== undefined).length;
  const bestFit = Math.max(...readings.map(fitOf));
  const [best, ...rivals] = readings.filter((read) => fitOf(read) === bestFit) as [Reading, ...Reading[]];
  const contested = cells.find(({ value }) => rivals.some((read) => read(value) !== best(value)));
  if (!contested || stated) return labelsBy(best);
  throw inputError(
    placeOf('model', 'column'),
    `The classes 0 to ${numbers.at(-1)!} have numbers for names, so the prediction ${quote(contested.value)} could be a class's number or its name. Set model.relabel to true if predictions are class numbers, as gold is, or to false if they are labels already.`,
    howPredictionsAreWritten,
  );
}
