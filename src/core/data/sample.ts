import type { LabelledRow } from './dataset';
import { seededOrder } from './hash';

/** Each label's rows, the lowest hash of seed and id first. */
export function rankByLabel(rows: readonly LabelledRow[], seed: number): Map<string, LabelledRow[]> {
  const byLabel = new Map<string, LabelledRow[]>();
  for (const row of seededOrder(rows, seed, ({ id }) => id)) {
    const group = byLabel.get(row.gold);
    if (group) group.push(row);
    else byLabel.set(row.gold, [row]);
  }
  return byLabel;
}

/** `size` rows in the given order, with each label's share kept as nearly as whole rows allow. */
export function stratifiedSample(rows: LabelledRow[], size: number): LabelledRow[] {
  if (size >= rows.length) return rows;
  const groups = [...rankByLabel(rows, 0).values()].map((ranked) => {
    const due = (ranked.length * size) / rows.length;
    return { ranked, quota: Math.floor(due), remainder: due % 1 };
  });
  const spare = size - groups.reduce((sum, { quota }) => sum + quota, 0);
  for (const group of groups.toSorted((a, b) => b.remainder - a.remainder).slice(0, spare)) group.quota++;
  const chosen = new Set(groups.flatMap(({ ranked, quota }) => ranked.slice(0, quota)));
  return rows.filter((row) => chosen.has(row));
}
