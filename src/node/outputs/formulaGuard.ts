import { sum } from 'd3-array';
import { hash } from '../../core/data/hash';
import type { Sheet, Table } from '../../core/data/table';
import { count } from '../../core/format';
import { normalizeLineEnds } from '../../core/source';
import { digest } from '../system/digest';
import { guardsOfContents, noteAt, type Guards } from './writtenFiles';

// In CSV and TSV, a ' goes before each cell that a spreadsheet would run, and comes off when Assay reads that file.

type Grid = Pick<Sheet, 'columns' | 'rows'>;

const mostLandmarks = 100;

/** A formula starts with one of these signs. Signs alone, such as + or --, are none, and nor is a number. */
function isFormula(cell: string): boolean {
  return (
    /^\s*[=+\-@＝＋－＠]/.test(cell) &&
    /[^\s=+\-@＝＋－＠/]/.test(cell) &&
    !/^\s*[-+][\d.,]+([eE][-+]?\d+)?%?\s*$/.test(cell)
  );
}

const looksGuarded = (cell: string) => cell.startsWith("'") && isFormula(cell.replace(/^'+/, ''));
const hashOf = (cell: string) => hash(normalizeLineEnds(cell));

/** A cell that already reads as another one's guarded form is guarded too, or the two could not be told apart. */
export function cellsToGuard({ columns, rows }: Grid): Set<string> {
  const [guarded, alike] = [new Set<string>(), new Set<string>()];
  for (const cells of [columns, ...rows]) {
    for (const cell of cells) {
      if (isFormula(cell)) guarded.add(cell);
      else if (looksGuarded(cell)) alike.add(cell);
    }
  }
  for (const cell of guarded) if (alike.has(`'${cell}`)) guarded.add(`'${cell}`);
  return guarded;
}

/** Each column's cells that are not blank, the column with the most text first. */
function columnsByText({ columns, rows }: Grid): string[][] {
  return columns
    .map((_, i) => rows.map((cells) => cells[i]!).filter((cell) => /\S/.test(cell)))
    .map((cells) => ({ cells, size: sum(new Set(cells), ({ length }) => length) }))
    .sort((a, b) => b.size - a.size)
    .map(({ cells }) => cells);
}

const contentsOf = (cells: string[]) => digest(cells.map(hashOf));

/** What recognises a table that was written with these cells guarded. Undefined if none is. */
export function guardsOf({ columns, rows }: Grid, guarded: Set<string>): Guards | undefined {
  if (guarded.size === 0) return undefined;
  const written = (cell: string) => (guarded.has(cell) ? `'${cell}` : cell);
  const [main = []] = columnsByText({ columns, rows: rows.map((cells) => cells.map(written)) });
  const distinct = [...new Set(main)];
  const step = Math.ceil(distinct.length / mostLandmarks);
  return {
    contents: contentsOf(main),
    columns: columns.filter(Boolean).map(written).map(hashOf),
    texts: distinct.length,
    landmarks: distinct.filter((_, i) => i % step === 0).map(hashOf),
    guarded: [...guarded].map(written).map(hashOf),
  };
}

/**
 * A file is one that Assay wrote if it lies where that did and still has most of its texts, as after labels were filled
 * in. Under another name, it must have all of the columns, and all of the texts in their order.
 */
async function guardsIn({ file, columns, records }: Table): Promise<Guards | undefined> {
  const byText = columnsByText({ columns, rows: records.map(({ cells }) => cells) });
  const here = (await noteAt(file))?.guards;
  const hasMostLandmarks = ({ landmarks, texts }: Guards, cells: string[]) => {
    const present = new Set(cells.map(hashOf));
    const share = landmarks.filter((one) => present.has(one)).length / landmarks.length;
    // Where rows were deleted, the ones that are left decide.
    return share > Math.min(1, present.size / texts) / 2;
  };
  if (here && byText.some((cells) => hasMostLandmarks(here, cells))) return here;
  const original = await guardsOfContents(contentsOf(byText[0] ?? []));
  const names = new Set(columns.map(hashOf));
  return original?.columns.every((name) => names.has(name)) ? original : undefined;
}

/** Only the cells that Assay guarded lose their ', so a text that began with one keeps it. */
export async function withoutGuards(table: Table): Promise<Table> {
  const { columns, records, reading } = table;
  const isSuspect = columns.some(looksGuarded) || records.some(({ cells }) => cells.some(looksGuarded));
  const guards = isSuspect ? await guardsIn(table) : undefined;
  if (!guards) return table;
  const guarded = new Set(guards.guarded);
  let removed = 0;
  const restored = (cell: string) => {
    if (!looksGuarded(cell) || !guarded.has(hashOf(cell))) return cell;
    removed++;
    return cell.slice(1);
  };
  return {
    ...table,
    columns: columns.map(restored),
    records: records.map((record) => ({ ...record, cells: record.cells.map(restored) })),
    reading: removed ? [...reading, `Assay's ' taken off ${count(removed, 'cell')}`] : reading,
  };
}
