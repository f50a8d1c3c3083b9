import { givesGoldAway } from '../data/columns';
import type { LabelledRow, Row } from '../data/dataset';
import { amountsOf } from '../data/examples';
import { votesIn } from '../data/gold';
import { labelMatcher, valueMatcher } from '../data/labels';
import { whereIn } from '../data/table';
import { copiesAmong } from '../data/text';
import { warning, wholeLine, type Diagnostic } from '../diagnostics';
import { baseName, count } from '../format';
import { nearestName, quote } from '../names';
import type { ReadSettings } from '../settings/read';
import type { Bound } from './bind';

/** What does not stop a run, and could still mislead. `rows` are the evaluated ones, in the file's order. */
export function planWarnings(bound: Bound, read: ReadSettings, rows: LabelledRow[]): Diagnostic[] {
  const { data, prepared, prompt } = bound;
  const { file } = data.dataset;
  const about = (some: Row[], message: (amount: string, where: string) => string) =>
    some[0]
      ? [
          warning(
            wholeLine(file, some[0].line),
            message(count(some.length, 'evaluated row'), whereIn(file, some[0].line)),
          ),
        ]
      : [];

  const present = new Set(prepared.labelled.map(({ gold }) => gold));
  const unusedLabels = prompt.labels.flatMap(({ name }, i) =>
    present.has(name)
      ? []
      : warning(read.placeOf('labels', i), `No row of ${baseName(file)} has the label ${quote(name)}.`, {
          kind: 'unusedLabel',
          label: name,
        }),
  );
  const isBlank = ({ cells }: Row) => prompt.textColumns.every((column) => !/\S/.test(cells[column]!));
  const cleaning = data.settings.clean?.length ? ' after cleaning' : '';
  const blank = about(
    prompt.textColumns.length ? rows.filter(isBlank) : [],
    (amount, where) => `There is no text${cleaning} in ${amount}, first on ${where}.`,
  );
  return [
    ...bound.warnings,
    ...headerAsRow(bound),
    ...remappedPredictions(bound, read),
    ...goldByAnotherName(bound, read),
    ...mistypedRelabels(bound, read),
    ...unusedLabels,
    ...blank,
    ...sharedTexts(bound, rows, about),
  ];
}

function goldByAnotherName({ data, prepared, prompt }: Bound, { settings }: ReadSettings): Diagnostic[] {
  const read = settings.model?.column
    ? []
    : [...new Set([...prompt.bindings.columnsRead, ...prompt.textColumns])];
  return read
    .filter((column) => givesGoldAway(prepared.labelled, column, ({ gold }) => gold))
    .map((column) =>
      warning(
        data.placeOf('label'),
        `The model reads the column ${quote(data.dataset.columns[column]!)}, whose few values each go with one label. If it is gold by another name, remove it from the prompt.`,
      ),
    );
}

/** Without `labels`, the value that a mistyped key was meant for becomes a label of its own. */
function mistypedRelabels({ data, prompt }: Bound, { settings }: ReadSettings): Diagnostic[] {
  const { relabel = {} } = data.settings;
  const targetOf = valueMatcher(Object.values(relabel));
  const unmapped = prompt.labels.map(({ name }) => name).filter((name) => targetOf(name) === undefined);
  return (settings.labels ? [] : Object.keys(relabel)).flatMap((key) => {
    const meant = nearestName(key, unmapped);
    if (meant === undefined) return [];
    const [votesOf, match] = [votesIn(data.dataset, {}, [{ name: key, answers: [] }]), valueMatcher([key])];
    if (data.dataset.table.records.some((row) => votesOf(row).some(match))) return [];
    const message = `No row has the gold value ${quote(key)}. Did you mean ${quote(meant)}?`;
    return warning(data.placeOf('relabel'), message);
  });
}

function headerAsRow({ data: { settings }, prepared: { labelled } }: Bound): Diagnostic[] {
  const [first] = labelled;
  if (
    !settings.columns ||
    settings.header ||
    first?.index !== 0 ||
    labelled.some((row) => row !== first && row.gold === first.gold)
  )
    return [];
  const message = `Only the first row has the label ${quote(first.gold)}. If it is a header, set data.header to ${first.line}.`;
  return [warning(wholeLine(settings.file, first.line), message)];
}

function remappedPredictions({ data, prompt }: Bound, { settings }: ReadSettings): Diagnostic[] {
  const match = labelMatcher(prompt.labels);
  const [value] =
    Object.entries(data.settings.relabel ?? {}).find(
      ([from, to]) => match(from) !== undefined && match(from) !== match(to),
    ) ?? [];
  if (!settings.model?.column || value === undefined) return [];
  const message = `data.relabel changes the gold value ${quote(value)}, and leaves it among the predictions, since it is a label.`;
  return [warning(data.placeOf('relabel'), message)];
}

function sharedTexts(
  { pool, prompt }: Bound,
  rows: Row[],
  about: (some: Row[], message: (amount: string, where: string) => string) => Diagnostic[],
): Diagnostic[] {
  if (!pool || !prompt.examples) return [];
  const copies = copiesAmong({ rows, textColumns: prompt.textColumns }, pool);
  const { each } = amountsOf(prompt.examples);
  const isAnyShort = prompt.examples.candidates.some(({ length }) => length <= each);
  return about(
    copies,
    (amount, where) =>
      `The examples come from ${pool.name}, which has the same text as ${amount}, first on ${where}. ` +
      `A row is never its own example: it is shown the next in line${isAnyShort ? ', or one fewer where there is no other' : ''}.`,
  );
}
