import { hasGoldName } from '../familiarNames';
import type { SheetNotes } from '../workbookNotes';
import { toldApart, type HeaderTool } from './headerTool';

/**
 * A sheet's header of several rows: some headings are merged down over them, and others stand across a group of columns
 * that the lower rows name. `margin` is the number of empty columns that were cut off the sheet's left.
 */
export function mergedHeader(merges: SheetNotes['merges'], margin: number, gold: string[]): HeaderTool {
  return {
    name: 'merged cells',
    inspect(names, below, [line, ...linesBelow]) {
      const own = merges.filter(([first]) => first.row === line && names[first.column - margin]);
      const down = own.filter(([first, last]) => last.row > first.row);
      // A note that is merged down beside the table does not make its first rows a header.
      const isLayout =
        down.some(([first]) => first.column === margin) || 2 * own.length > names.filter(Boolean).length;
      if (down.length === 0 || !isLayout) return undefined;
      const end = down.reduce((least, [, last]) => Math.min(least, last.row), Infinity);
      if (end > line! + below.length) return undefined;
      const rows = below.filter((_, i) => linesBelow[i]! <= end);
      if (rows.length === 0) return undefined;

      const groups = names.map((_, i) => {
        const across = own.find(
          ([a, b]) => a.column < b.column && a.column <= i + margin && i + margin <= b.column,
        );
        return across && names[across[0].column - margin];
      });
      const chosen = names.map((name, i) => {
        const lower = rows.map((cells) => cells[i]?.trim()).findLast(Boolean);
        // Under a heading of one column, the lower cell is usually a hint.
        return lower && (groups[i] || !name || hasGoldName([lower], gold)) ? lower : name;
      });
      return { extraRows: rows.length, names: toldApart(chosen, groups) };
    },
  };
}
