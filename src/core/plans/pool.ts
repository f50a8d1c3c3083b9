import { layoutOf, requireComputed, type LabelledRow, type Layout } from '../data/dataset';
import { identityOf, memory } from '../data/remembered';
import { copyKeyOf, textKeyOf } from '../data/text';
import { inputError } from '../diagnostics';
import { baseName } from '../format';
import type { Opened } from '../gold/opened';
import { findName } from '../names';
import { inGroupsOf } from '../parts/groups';
import { limitRows } from '../parts/limit';
import { prepare, selectRows, type Prepared } from '../parts/prepare';
import type { Lessons } from '../predictors/predictor';
import type { BoundPrompt } from '../prompt/boundPrompt';
import type { DatasetSettings } from '../settings/datasetSchema';
import { poolTextColumns } from './textColumns';

// The rows that examples come from, and that a baseline learns from.

export function trainingPool(
  { dataset, settings }: Opened,
  { training }: Prepared,
  { textColumns }: BoundPrompt,
) {
  const name = `the training part of ${baseName(dataset.file)}`;
  return (
    training && {
      name,
      isTrainingPart: true,
      settings,
      layout: layoutOf(dataset),
      rows: training,
      textColumns,
    }
  );
}

export function poolOf(
  opened: Opened,
  data: Opened,
  prepared: Prepared,
  bound: BoundPrompt,
  comparedWith: (DatasetSettings | undefined)[],
) {
  const { dataset, settings } = opened;
  const textColumns = poolTextColumns(data.dataset, bound.textColumns, dataset, bound.bindings);
  requireComputed(dataset, textColumns);
  const { training, labelled } = prepare(opened, bound, textColumns, comparedWith);
  const groupColumn = groupColumnIn(dataset, data);
  const apart = withoutJudgedParts(training ?? labelled, opened, data, prepared);
  const unrelated = withoutJudgedGroups(apart, groupColumn, data, prepared);
  if (apart.length && unrelated.length === 0)
    throw inputError(
      opened.placeOf('file'),
      `Every row of ${baseName(dataset.file)} is in a group of data.group that is also evaluated, so none can be learned from. Name a file with other groups, or use data.split.`,
    );
  const rows = limitRows(unrelated, settings.limit);
  const name = (training ? 'the training part of ' : '') + baseName(dataset.file);
  return {
    name,
    isTrainingPart: training !== undefined,
    settings,
    layout: { ...layoutOf(dataset), groupColumn },
    rows,
    textColumns,
    inJudgedGroups: apart.length - unrelated.length,
  };
}

/** A file's own group column, or else the one that is named like the evaluated file's. */
export function groupColumnIn({ columns, groupColumn }: Layout, { settings }: Opened): number | undefined {
  if (groupColumn !== undefined) return groupColumn;
  const column = settings.group === undefined ? -1 : findName(columns, settings.group);
  return column < 0 ? undefined : column;
}

const [kept, unrelatedRows] = [memory(), memory()];

/** What is learned from a customer's other rows would pass for skill on new customers. */
function withoutJudgedGroups(
  rows: LabelledRow[],
  column: number | undefined,
  data: Opened,
  prepared: Prepared,
): LabelledRow[] {
  const { groupColumn } = data.dataset;
  if (column === undefined || groupColumn === undefined) return rows;
  return unrelatedRows(rows, [identityOf(prepared.evaluated), column, groupColumn], () => {
    const judged = [...prepared.evaluated, ...(prepared.otherPart ?? [])];
    const related = new Set(inGroupsOf({ rows, groupColumn: column }, { rows: judged, groupColumn }));
    return rows.filter((row) => !related.has(row));
  });
}

/** Where `examples.from` names the evaluated file itself, its dev and test rows still teach nothing. */
function withoutJudgedParts(
  rows: LabelledRow[],
  pool: Opened,
  data: Opened,
  prepared: Prepared,
): LabelledRow[] {
  const { split, evaluated, otherPart = [] } = prepared;
  if (!split || pool.settings.file !== data.settings.file || pool.settings.sheet !== data.settings.sheet)
    return rows;
  return kept(rows, identityOf(evaluated), () => {
    const judged = new Set([...evaluated, ...otherPart].map(({ index }) => index));
    return rows.filter(({ index }) => !judged.has(index));
  });
}

const unshared = memory();

/**
 * The pool without any text of the dev or test part, so that every run of a prompt has one readout, whatever its limit.
 * If that leaves nothing, the rows that are worked on are cross-validated.
 */
export function lessonsOf(
  pool: Lessons | undefined,
  data: Opened,
  prepared: Prepared,
  { textColumns }: BoundPrompt,
): Lessons {
  const { evaluated, otherPart = [] } = prepared;
  const rows =
    pool &&
    unshared(pool.rows, [identityOf(evaluated), textColumns, pool.textColumns], () => {
      // The first key ignores links and mentions, and the second what either file's cleaning removes.
      return [copyKeyOf, textKeyOf].reduce((left, keyOf) => {
        const judged = new Set([...evaluated, ...otherPart].map((row) => keyOf(row, textColumns)));
        return left.filter((row) => !judged.has(keyOf(row, pool.textColumns)));
      }, pool.rows);
    });
  if (pool && rows?.length) return { ...pool, rows, copies: pool.rows.length - rows.length };
  return {
    name: baseName(data.dataset.file),
    isTrainingPart: false,
    settings: data.settings,
    layout: layoutOf(data.dataset),
    rows: selectRows(data, prepared).rows,
    textColumns,
    areEvaluated: true,
  };
}
