import type { LabelledRow, Row } from '../data/dataset';
import { whereIn } from '../data/table';
import { copiesAmong } from '../data/text';
import { warning, wholeLine, type Diagnostic } from '../diagnostics';
import { amountsOf } from '../examples/examples';
import { baseName, count } from '../format';
import { quote } from '../names';
import { likelyGroupColumn } from '../parts/groups';
import type { ReadSettings } from '../settings/read';
import { taskFor } from '../tasks/kinds/taskFor';
import type { Task } from '../tasks/task';
import type { Bound } from './bind';

/** The labels that some of these rows have. */
export function classesIn(task: Task, rows: readonly LabelledRow[]): string[] {
  return [...new Set([...new Set(rows.map(({ gold }) => gold))].flatMap((gold) => task.classesOf(gold)))];
}

/** Weaknesses that leave every figure true. `rows` are the evaluated ones, in the file's order. */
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

  const present = new Set(classesIn(taskFor(prompt), prepared.labelled));
  const unusedLabels = prompt.labels.flatMap(({ name }, i) =>
    present.has(name)
      ? []
      : warning(
          read.placeOf('labels', i),
          `No row of ${baseName(file)}${data.settings.where ? ' that passes data.where' : ''} has the label ${quote(name)}.`,
          {
            code: 'unusedLabel',
            label: name,
          },
        ),
  );
  const isBlank = ({ cells }: Row) => prompt.textColumns.every((column) => !/\S/.test(cells[column]!));
  const cleaning = data.settings.clean?.length ? ' after cleaning' : '';
  const blank = about(
    prompt.textColumns.length ? rows.filter(isBlank) : [],
    (amount, where) => `There is no text${cleaning} in ${amount}, first on ${where}.`,
  );
  const { textColumns } = prompt;
  const dev = prepared.split === 'test' && textColumns.length ? prepared.otherPart : undefined;
  const seenInDev = about(
    dev ? copiesAmong({ rows, textColumns }, { rows: dev, textColumns }) : [],
    (amount, where) =>
      `The dev part has the same text as ${amount}, first on ${where}, so this test is not wholly on unseen rows.`,
  );
  return [
    ...bound.warnings,
    ...unusedLabels,
    ...blank,
    ...sharedTexts(bound, rows, about),
    ...seenInDev,
    ...aboutGroups(bound),
  ];
}

function aboutGroups({ data, prepared, pool, prompt }: Bound): Diagnostic[] {
  if (pool?.inJudgedGroups) {
    const rows = `${count(pool.inJudgedGroups, 'row')} of ${pool.name}`;
    return [
      warning(data.placeOf('group'), `Nothing is learned from ${rows}, whose groups are also evaluated.`),
    ];
  }
  const { columns, groupColumn } = data.dataset;
  const likely =
    groupColumn === undefined ? likelyGroupColumn(prepared.labelled, columns, prompt.textColumns) : undefined;
  if (likely === undefined) return [];
  const name = columns[likely]!;
  return [
    warning(
      data.placeOf('file'),
      `Many rows share a text in the column ${quote(name)}, but intervals and tests treat the rows as independent. If they belong together, set data.group to that column.`,
      {
        code: 'unsettled',
        choices: [{ title: `Group the rows by ${quote(name)}`, setting: ['data', 'group'], value: name }],
      },
    ),
  ];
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
      `A row is never its own example: it is shown another example instead${isAnyShort ? ', or one fewer where there is no other' : ''}.`,
  );
}
