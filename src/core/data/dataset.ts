import { error, InputError, inputError, wholeLine, type Place } from '../diagnostics';
import { baseName, count } from '../format';
import { findName, fold, nearestName, quote, suggest } from '../names';
import type { DatasetSettings } from '../settings/schema';
import type { Path } from '../settings/tree';
import { normalizeLineEnds } from '../source';
import { hash } from './hash';
import { labelMatcher, type Label } from './labels';
import type { Table, TableRecord } from './table';

export interface Row extends TableRecord {
  id: string;
}

export interface LabelledRow extends Row {
  gold: string;
}

/** What a dataset's settings make of its columns. Numbers are indices into `columns`. */
export interface Layout {
  file: string;
  columns: string[];
  gold: number;
  /** Template variable to column. */
  inputs: Map<string, number>;
  text?: number[];
}

export interface Dataset extends Layout {
  rows: Row[];
}

export function namedColumns({ columns }: Pick<Table, 'columns'>): string[] {
  return columns.filter(Boolean);
}

export function requireColumn(
  table: Pick<Table, 'file' | 'columns'>,
  name: string,
  place: Place | undefined,
  remedy = '',
): number {
  const index = findName(table.columns, name);
  if (index >= 0) return index;
  const hint = suggest(name, namedColumns(table), 'columns');
  const isSlip = nearestName(name, namedColumns(table)) !== undefined;
  throw inputError(
    place,
    `${baseName(table.file)} has no column ${quote(name)}. ${hint}${isSlip ? '' : remedy}`,
  );
}

export function openDataset(
  table: Table,
  settings: DatasetSettings,
  placeOf: (...path: Path) => Place | undefined,
): Dataset {
  const { file, columns } = table;
  if (table.records.length === 0) {
    throw inputError(
      placeOf('file'),
      `${baseName(file)} has no rows. Add some below its header, or name another file.`,
    );
  }
  const column = (name: string, ...path: Path) => requireColumn(table, name, placeOf(...path));
  const remedy = ' Set data.label to the one with the gold label, or data.columns if the file has no header.';
  const gold = requireColumn(table, settings.label, placeOf('label'), remedy);
  const inputs = Object.entries(settings.inputs ?? {}).map(
    ([variable, name]) => [variable, column(name, 'inputs', variable)] as const,
  );
  const text = settings.text?.map((name, i) => column(name, 'text', i));
  const idOf =
    settings.id === undefined ? contentIds(table, gold) : columnIds(table, column(settings.id, 'id'));
  const rows = table.records.map(({ line, lastLine, cells: saved }) => {
    const cells = saved.map(normalizeLineEnds);
    return { id: idOf(cells, line), line, lastLine, cells };
  });
  return { file, columns, gold, inputs: new Map(inputs), text, rows };
}

/** Ids that survive correcting a label, moving rows or columns, and saving with an index column. */
function contentIds({ columns }: Table, gold: number) {
  const hashed = [...columns.keys()]
    .filter((i) => i !== gold && columns[i] !== '')
    .sort((a, b) => (fold(columns[a]!) < fold(columns[b]!) ? -1 : 1));
  const seen = new Map<string, number>();
  return (cells: string[]) => {
    const content = hash(...hashed.map((i) => cells[i]!));
    const number = (seen.get(content) ?? 0) + 1;
    seen.set(content, number);
    return number === 1 ? content : `${content}-${number}`;
  };
}

function columnIds({ file, columns }: Table, column: number) {
  const lines = new Map<string, number>();
  return (cells: string[], line: number) => {
    const id = cells[column]!.trim();
    if (id === '' || lines.has(id)) {
      const fault = id === '' ? 'is blank' : `repeats ${quote(id)} from line ${lines.get(id)!}`;
      const message = `The id column ${quote(columns[column]!)} ${fault}. Give each row its own id, or remove data.id.`;
      throw inputError(wholeLine(file, line), message);
    }
    lines.set(id, line);
    return id;
  };
}

const mostReportedValues = 10;

/** The rows that have gold, with it matched to a label. */
export function labelRows(dataset: Dataset, labels: readonly Label[]): LabelledRow[] {
  const match = labelMatcher(labels);
  const strays = new Map<string, { line: number; rows: number }>();
  const labelled = dataset.rows.flatMap((row) => {
    const cell = row.cells[dataset.gold]!;
    if (cell.trim() === '') return [];
    const gold = match(cell);
    if (gold !== undefined) return [{ ...row, gold }];
    const { line, rows } = strays.get(cell) ?? { line: row.line, rows: 0 };
    strays.set(cell, { line, rows: rows + 1 });
    return [];
  });
  if (strays.size === 0) return labelled;
  const names = labels.map(({ name }) => name);
  throw new InputError(
    [...strays].slice(0, mostReportedValues).map(([cell, { line, rows }]) => {
      const where = rows > 1 ? `, here and in ${count(rows - 1, 'more row')},` : '';
      return error(
        wholeLine(dataset.file, line),
        `The gold value ${quote(cell)}${where} is not a label. ${suggest(cell, names, 'labels')} Correct the cell, or add it to labels.`,
      );
    }),
  );
}
