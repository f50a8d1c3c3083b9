import { hasColumnName } from '../familiarNames';
import { toldApart, type HeaderTool } from './headerTool';

/** A merged header once it is saved as CSV, or unmerged: each heading is left in its first cell, with blanks after it. */
export const groupedHeader: HeaderTool = {
  name: 'grouped columns',
  inspect(names, [next = []]) {
    const lower = names.map((_, i) => next[i]?.trim() ?? '');
    const isGrouped = (i: number) => !names[i] || (names[i + 1] === '' && lower[i + 1] !== '');
    const fits = names.every((_, i) => isGrouped(i) === (lower[i] !== ''));
    if (!fits || !names[0] || !lower.includes('') || !hasColumnName(lower, [])) return undefined;
    const groups = names.map((_, i) => names.slice(0, i + 1).findLast(Boolean));
    return {
      extraRows: 1,
      names: toldApart(
        names.map((name, i) => lower[i] || name),
        groups,
      ),
    };
  },
};
