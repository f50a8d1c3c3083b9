import type { Dataset, Row } from '../data/dataset';
import { listIn, valuesIn } from '../data/lists';
import type { Table } from '../data/table';
import { inputError, wholeLine } from '../diagnostics';
import { count } from '../format';
import { findName, fold, quote } from '../names';
import type { RowSource } from '../settings/read';
import type { DatasetSettings } from '../settings/datasetSchema';
import { scalarText } from '../settings/yamlText';

// A labelling tool's export also holds the labels that people turned down, beside a column that says which those are.

interface Review {
  tool: string;
  /** The names that the column can have, given gold's. */
  columnsFor(gold: string, columns: string[]): string[];
  accepted: string[];
  rejected: string[];
}

const prodigy: Review = {
  tool: 'Prodigy',
  columnsFor: (gold, columns) =>
    /^(label|accept)$/i.test(gold) || columns.includes('_task_hash') ? ['answer'] : [],
  accepted: ['accept'],
  rejected: ['reject', 'ignore'],
};
const argilla: Review = {
  tool: 'Argilla',
  columnsFor: (gold) => [`${gold}.status`, `${gold}_status`, gold.replace(/\.[^.]*$/, '.status'), 'status'],
  accepted: ['submitted', 'validated', 'completed', 'pending', 'default', 'edited'],
  rejected: ['discarded', 'draft'],
};
const reviews = [prodigy, argilla];

const areStatesOf = ({ accepted, rejected }: Review, states: string[]) =>
  states.every((state) => accepted.includes(state) || rejected.includes(state));

const statesIn = (cell: string) =>
  valuesIn(listIn(cell) ?? [cell])
    .map(fold)
    .filter(Boolean);

/** The column with a state for each response, where a gold cell lists several. -1 if there is none. */
export function statusColumnOf({ columns }: Pick<Table, 'columns'>, gold: number): number {
  return findName(columns, `${columns[gold]!}.status`);
}

export function isRejected(state: string): boolean {
  return reviews.some(({ rejected }) => rejected.includes(fold(state)));
}

/** Whether a column's name and one of its cells are those of a tool's column of states. */
export function isReviewColumn(name: string, cell: string): boolean {
  const states = reviews.flatMap(({ accepted, rejected }) => [...accepted, ...rejected]);
  return /(^answer|status)$/i.test(name) && statesIn(cell).some((state) => states.includes(state));
}

/** Whether a column is Argilla's record of each row's state. A ticket can be pending or completed too. */
export function isStatusColumn({ columns, records }: Table, column: number): boolean {
  if (!/status$/i.test(columns[column]!)) return false;
  const states = [...new Set(records.map(({ cells }) => cells[column]!))].flatMap(statesIn);
  return (
    areStatesOf(argilla, states) && states.some((state) => /^(submitted|validated|discarded)$/.test(state))
  );
}

/** The columns in which these tools put the label. */
export function reviewedColumns({ columns }: Table): number[] {
  return [...columns.keys()].filter(
    (i) =>
      columns[i]!.endsWith('.responses') ||
      (columns[i] === 'accept' && columns.includes('answer')) ||
      (columns[i] === 'annotation' && columns.includes('annotation_agent')),
  );
}

/** The setting that names a dataset. */
export type DatasetRole = 'data' | `${RowSource}.from`;

/** Throws if a label that was turned down would be gold. */
export function refuseRejectedGold(
  { table, rows, gold, file }: Dataset,
  { where = {} }: DatasetSettings,
  role: DatasetRole,
): void {
  const hasGold = ({ cells }: Row) => gold.some((column) => statesIn(cells[column]!).length > 0);
  for (const review of reviews) {
    const names = gold.flatMap((column) => review.columnsFor(table.columns[column]!, table.columns));
    for (const column of new Set(names.map((name) => findName(table.columns, name)))) {
      if (column < 0 || gold.includes(column)) continue;
      const cells = new Map(table.records.map((record) => [record.cells[column]!, [] as string[]]));
      for (const cell of cells.keys()) cells.set(cell, statesIn(cell));
      const states = new Set([...cells.values()].flat());
      const isOfTool = areStatesOf(review, [...states]);
      // Many files have drafts of their own. Only Argilla's also have submitted or discarded rows.
      if (!isOfTool || (states.has('draft') && !states.has('submitted') && !states.has('discarded')))
        continue;

      const name = table.columns[column]!;
      const isFiltered = findName(Object.keys(where), name) >= 0;
      const unfit = rows.filter((row) => {
        const own = cells.get(row.cells[column]!) ?? [];
        return own.some(isRejected) && (!isFiltered || own.every(isRejected)) && hasGold(row);
      });
      if (unfit.length === 0) continue;
      const present = review.accepted.filter((state) => states.has(state));
      const values = present.length ? present : review.accepted.slice(0, 1);
      const yaml = values.length > 1 ? `[${values.join(', ')}]` : values[0]!;
      const state = cells.get(unfit[0]!.cells[column]!)!.find(isRejected)!;
      const others = unfit.length > 1 ? ` The same goes for ${count(unfit.length - 1, 'more row')}.` : '';
      throw inputError(
        wholeLine(file, unfit[0]!.line),
        `This row's label was turned down: ${review.tool}'s column ${quote(name)} says ${quote(state)}.${others} Leave them out with ${role}.where: { ${scalarText(name)}: ${yaml} }.`,
        { code: 'rejectedGold', column: name, yaml },
      );
    }
  }
}

/** For a yes-or-no question, Prodigy's answer is the gold, and "ignore" is a row that was skipped. */
export function refuseIgnoredGold(
  { table, rows, gold, file }: Dataset,
  isStated: (cell: string) => boolean,
  role: DatasetRole,
): void {
  const column = findName(table.columns, 'answer');
  if (!gold.includes(column)) return;
  const states = new Set(table.records.map(({ cells }) => fold(cells[column]!)).filter(Boolean));
  const ignored = rows.find(({ cells }) => fold(cells[column]!) === 'ignore' && !isStated(cells[column]!));
  if (!ignored || !areStatesOf(prodigy, [...states])) return;
  const name = table.columns[column]!;
  const yaml = `[${['accept', 'reject'].filter((state) => states.has(state)).join(', ') || 'accept'}]`;
  throw inputError(
    wholeLine(file, ignored.line),
    `This row was skipped: Prodigy's column ${quote(name)} says "ignore". Leave such rows out with ${role}.where: { ${scalarText(name)}: ${yaml} }. If it is a label, list it under labels.`,
    { code: 'rejectedGold', column: name, yaml },
  );
}
