import { median } from 'd3-array';
import type { Row } from '../data/dataset';

// The engine computes once what most of a run's first rows begin with, and a row's last digits depend on where that ends.
// A frozen file keeps just enough of those rows to end it in the same place, and so gives none of them away.

// Longer than a token, so that the one in which the rows part is still whole.
const charactersPast = 16;

function sharedLength(first: string, second: string): number {
  let length = 0;
  while (length < first.length && first[length] === second[length]) length++;
  return length;
}

/** Each row's cells, with only the beginnings of the `columns`, and the others blank. */
export function beginningsOf(rows: readonly Row[], columns: number[], lists: number[]): string[][] {
  const beginningOf = (cell: string, column: number) => {
    const others = rows.map(({ cells }) => cells[column]!);
    if (!lists.includes(column))
      return cell.slice(0, Math.ceil(median(others, (other) => sharedLength(cell, other))!) + charactersPast);
    const isShared = (text: string) =>
      2 * others.filter((other) => other.includes(JSON.stringify(text))).length > rows.length;
    return JSON.stringify(JSON.parse(cell || '[]'), (_, value: unknown) =>
      typeof value === 'string' && !isShared(value) ? value.slice(0, charactersPast) : value,
    );
  };
  return rows.map(({ cells }) =>
    cells.map((cell, column) => (columns.includes(column) ? beginningOf(cell, column) : '')),
  );
}
