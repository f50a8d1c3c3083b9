import stringWidth from 'string-width';
import { isRightAligned, type Table } from './document';

const widestCell = 48;

/** Rows of cells as aligned lines. `alignment` has an l or an r for each column, and the last letter repeats. */
export function alignColumns(rows: string[][], alignment: string): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, i) => (widths[i] = Math.max(widths[i] ?? 0, stringWidth(cell))));
  const pad = (cell: string, i: number) => {
    const padding = ' '.repeat(widths[i]! - stringWidth(cell));
    return isRightAligned({ alignment }, i) ? padding + cell : cell + padding;
  };
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** Empty if it has no rows. */
export function alignTable({
  header,
  rows,
  alignment,
}: Pick<Table, 'header' | 'rows' | 'alignment'>): string {
  // A table without a header is a list of figures, each with a note that pushes no other column aside.
  const isNote = (i: number) => header.length === 0 && i === 2;
  const lines = (header.length ? [header, ...rows] : rows).map((cells) =>
    cells.map((cell, i) => shorten(cell, isNote(i) ? 2 * widestCell : widestCell)),
  );
  return rows.length ? alignColumns(lines, alignment) : '';
}

/** On one line, and no longer than `length`. */
export function shorten(text: string, length: number): string {
  const characters = [
    ...text
      .slice(0, 4 * length)
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}
