import { count } from '../format';
import type { RunRow } from '../runs/run';
import type { GoldNow } from './rowsNow';

/** The rows with the gold that they have now. Those that have none are left out. */
export function corrected(rows: RunRow[], gold: GoldNow['changed']): RunRow[] {
  if (gold.size === 0) return rows;
  return rows.flatMap((row) => {
    const now = gold.get(row.id);
    return now === undefined ? row : now === null ? [] : { ...row, gold: now };
  });
}

/** Empty if no row's gold has changed. */
export function noteOnCorrections(rows: RunRow[], gold: GoldNow['changed']): string[] {
  const changed = gold.size ? rows.filter((row) => gold.has(row.id) && gold.get(row.id) !== row.gold) : [];
  const lost = changed.filter(({ id }) => gold.get(id) === null).length;
  const parts = [
    ...(changed.length > lost
      ? [`follow ${count(changed.length - lost, 'gold label')} corrected since the run`]
      : []),
    ...(lost ? [`leave out ${count(lost, 'row')} whose gold is now blank or not one of the labels`] : []),
  ];
  return parts.length ? [`These figures ${parts.join(', and ')}.`] : [];
}
