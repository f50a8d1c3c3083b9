import { needsDataSetting } from '../../core/data/neededSetting';
import { inputError, wholeLine } from '../../core/diagnostics';
import { quoteAll } from '../../core/names';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { hasColumnName, hasGoldName } from './familiarNames';
import type { ListValue, ObjectValue, Value } from './jsonValues';

type Settings = Pick<DatasetSettings, 'file' | 'label'>;

/**
 * The document's values, if each is a column. pandas saves one as an object keyed by the rows' index, and Python's own
 * tables as a list.
 */
export function asColumns(
  document: ObjectValue,
  settings: Settings,
): (ListValue | ObjectValue)[] | undefined {
  const columns = document.items.filter((item) => item.kind === 'list' || item.kind === 'object');
  const shapeOf = (column: (typeof columns)[number]) =>
    column.kind === 'list' ? column.items.length : column.keys.join();
  const [first] = columns;
  if (!first || columns.length < document.items.length) return undefined;
  const shape = shapeOf(first);
  if (!columns.every((column) => shapeOf(column) === shape)) return undefined;
  const isNumbered = first.kind === 'list' || first.keys.every((key) => /^\d+$/.test(key));
  return isNumbered || areColumns(document.keys, columns as ObjectValue[], settings) ? columns : undefined;
}

/** Objects with the same keys are rows keyed by id, or columns keyed by an index of texts. */
function areColumns(outer: string[], objects: ObjectValue[], { file, label }: Settings): boolean {
  const inner = objects[0]!.keys;
  const topOf = (name: string) => name.split('.')[0]!;
  const gold = [...label, ...label.map(topOf)];
  const isOfOneKind = (values: Value[]) =>
    new Set(values.map(({ kind }) => kind).filter((kind) => kind !== 'null')).size < 2;
  const isSeries = (keys: string[]) => keys.length > 1 && keys.every((key) => /\d/.test(key));
  // Each sign is asked of both readings, and the first that only one of them shows decides.
  const signs: (() => [asColumns: boolean, asRows: boolean])[] = [
    () => [hasGoldName(outer, gold), hasGoldName(inner, gold)],
    () => [
      objects.every(({ items }) => isOfOneKind(items)),
      inner.every((_, i) => isOfOneKind(objects.map(({ items }) => items[i]!))),
    ],
    () => [isSeries(inner), isSeries(outer)],
    () => [hasColumnName(outer, gold), hasColumnName(inner, gold)],
    () => [false, outer.length > inner.length],
  ];
  for (const sign of signs) {
    const [asColumns, asRows] = sign();
    if (asColumns !== asRows) return asColumns;
  }
  throw inputError(
    wholeLine(file, 1),
    `It is unclear whether the columns are ${quoteAll(outer)}, or ${quoteAll(inner)}. Name the gold column with data.label, or from pandas save the file with orient="records".`,
    needsDataSetting('label'),
  );
}
