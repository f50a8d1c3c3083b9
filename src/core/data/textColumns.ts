import { sum } from 'd3-array';
import { fold } from '../names';
import { memory } from './remembered';

// What a column's cells show of its use, where no setting says.

type Rows = readonly { cells: string[] }[];

interface ColumnLook {
  /** Its cells are phrases or sentences, and not a few values that repeat. */
  isProse: boolean;
  /** It names or numbers each row, as an id or a time does. */
  isIdentifier: boolean;
  hasLetters: boolean;
  /** The mean of a cell. */
  length: number;
}

const rowsLookedAt = 1000;
const looks = memory();

export function lookOf(rows: Rows, columns: readonly string[], column: number): ColumnLook {
  return looks(rows, columns, () =>
    columns.map((name, i) =>
      lookAt(
        name,
        rows.slice(0, rowsLookedAt).map(({ cells }) => cells[i]!),
      ),
    ),
  )[column]!;
}

function lookAt(name: string, all: string[]): ColumnLook {
  const cells = all.map((cell) => cell.slice(0, 300).trim()).filter(Boolean);
  const shareWith = (pattern: RegExp) =>
    cells.filter((cell) => pattern.test(cell)).length / Math.max(1, cells.length);
  const distinct = new Set(cells).size;
  const length = sum(cells, (cell) => cell.length) / Math.max(1, cells.length);
  // Chinese and Japanese put no spaces between words.
  const isWordy =
    shareWith(/\p{L}\S* +\S| +\S*\p{L}{2}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}].../u) >= 0.3 &&
    shareWith(/^\d{1,4}[-/.]\d\d?[-/.]\d/) < 0.5;
  const isCategory = length < 20 && distinct <= Math.min(20, cells.length / 4);
  const isNamedId =
    /(^|[\s_.-])(id|uuid|guid|key|index|number|no|nr)$/.test(fold(name)) || /[a-z]I[Dd]$/.test(name);
  const isSerial = cells.length >= 10 && distinct >= 0.9 * cells.length && shareWith(/\d/) >= 0.9;
  return {
    isProse: isWordy && !isCategory && !(isNamedId && length < 30),
    isIdentifier: isNamedId ? !isWordy || length < 30 : !isWordy && isSerial,
    hasLetters: shareWith(/\p{L}/u) >= 0.5,
    length,
  };
}

/** Of some columns, the one that is plainly the text. Undefined if none is, or several could be. */
export function plainText(rows: Rows, columns: readonly string[], among: number[]): number | undefined {
  const tests: ((look: ColumnLook, column: number) => boolean)[] = [
    () => true,
    ({ isProse }) => isProse,
    (_, column) => fold(columns[column]!) === 'text',
    ({ hasLetters, isIdentifier }) => hasLetters && !isIdentifier,
  ];
  for (const [i, test] of tests.entries()) {
    const found = among.filter((column) => test(lookOf(rows, columns, column), column));
    if (found.length === 1) return found[0];
    if (found.length > 1 && i === 1) return undefined;
  }
  return undefined;
}

/** An id that a template shows beside the text would make every copy of that text pass for another. */
export function withoutIdentifiers(rows: Rows, columns: readonly string[], read: number[]): number[] {
  const kept = read.length > 1 ? read.filter((column) => !lookOf(rows, columns, column).isIdentifier) : read;
  return kept.length < read.length && kept.some((column) => lookOf(rows, columns, column).isProse)
    ? kept
    : read;
}
