import type { Row } from '../data/dataset';

// The engine computes once what most of a run's first rows begin with, and a row's last digits depend on where that ends.
// A frozen file keeps of each row only what most of them share, and the character at which it parts from them.

function sharedLength(first: string, second: string): number {
  let length = 0;
  while (length < first.length && first[length] === second[length]) length++;
  return length;
}

/** Each row's cells, with only the beginnings of the `columns`, and the others blank. */
export function beginningsOf(rows: readonly Row[], columns: number[], lists: number[]): string[][] {
  const majority = Math.max(2, Math.floor(rows.length / 2) + 1);
  const beginningOf = (cell: string, column: number) => {
    const all = rows.map(({ cells }) => cells[column]!);
    if (!lists.includes(column)) {
      const shared = all.map((other) => sharedLength(cell, other)).sort((a, b) => b - a)[majority - 1] ?? 0;
      return cell.slice(0, shared) + ([...cell.slice(shared, shared + 2)][0] ?? '');
    }
    const isShared = (value: unknown) =>
      all.filter((other) => other.includes(JSON.stringify(value))).length >= majority;
    return JSON.stringify(JSON.parse(cell || '[]'), (_, value: unknown) => {
      if (typeof value === 'string' && !isShared(value)) return [...value][0] ?? '';
      return typeof value === 'number' && !isShared(value) ? 0 : value;
    });
  };
  return rows.map(({ cells }) =>
    cells.map((cell, column) => (columns.includes(column) ? beginningOf(cell, column) : '')),
  );
}
