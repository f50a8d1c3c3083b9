import { tally } from '../../core/counting';
import { fold } from '../../core/names';

const leastRows = 4;

/**
 * Whether the rows below show that these cells are a header: a column repeats a few values, and its first cell is none
 * of them. The share of values that occur once is the chance that a row would bring a new one.
 */
export function headsRepeatingColumn(cells: string[], below: string[][]): boolean {
  const rows = below.filter(({ length }) => length === cells.length);
  return cells.some((name, i) => {
    const values = rows.map((row) => fold(row[i]!)).filter(Boolean);
    const counts = tally(values);
    const single = [...counts.values()].filter((times) => times === 1).length;
    return (
      values.length >= leastRows &&
      single <= 0.1 * values.length &&
      /\p{L}/u.test(name) &&
      !counts.has(fold(name))
    );
  });
}

/** A script that puts no spaces between words. */
export const unspacedScript = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
