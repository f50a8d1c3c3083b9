import { groupBy, tally } from '../counting';
import type { LabelledRow } from '../data/dataset';
import { ranked } from '../data/order';
import { memory } from '../data/remembered';
import { textKeyOf } from '../data/text';

const fewRows = 5;

const [samples, splits] = [memory(), memory()];

/** How many of `size` rows each label is due, with its share kept as nearly as whole rows allow. */
function quotasFor(rows: LabelledRow[], size: number): Map<string, number> {
  const shares = [...tally(rows.map(({ gold }) => gold))].map(([label, support]) => {
    const due = (support * size) / rows.length;
    return { label, quota: Math.floor(due), remainder: due % 1 };
  });
  const spare = size - shares.reduce((sum, { quota }) => sum + quota, 0);
  for (const share of shares.toSorted((a, b) => b.remainder - a.remainder).slice(0, spare)) share.quota++;
  return new Map(shares.map(({ label, quota }) => [label, quota]));
}

/**
 * Gives a row to each label that is due none, the commonest first, from the label that has most, while one can spare it.
 * Many such rows would give the accuracy of another mix of labels than the file's, so past a standard error none is given.
 */
function withEveryLabel(quotas: Map<string, number>, rows: LabelledRow[], size: number): Map<string, number> {
  const support = tally(rows.map(({ gold }) => gold));
  const without = [...quotas.keys()]
    .filter((label) => quotas.get(label) === 0)
    .sort((a, b) => support.get(b)! - support.get(a)!);
  if (without.length > Math.max(fewRows, Math.sqrt(size) / 2)) return quotas;
  for (const label of without) {
    const [fullest, most] = [...quotas].reduce((best, next) => (next[1] > best[1] ? next : best));
    if (most < 2) break;
    quotas.set(fullest, most - 1).set(label, 1);
  }
  return quotas;
}

/** Takes the lowest-ranked rows of each label, each together with its `companions`. */
function choose(order: LabelledRow[], quotas: Map<string, number>, companions = (row: LabelledRow) => [row]) {
  const chosen = new Set<LabelledRow>();
  for (const row of order) {
    if (chosen.has(row) || quotas.get(row.gold)! <= 0) continue;
    for (const one of companions(row)) {
      chosen.add(one);
      quotas.set(one.gold, quotas.get(one.gold)! - 1);
    }
  }
  return chosen;
}

/** `size` rows in the given order, with one of each label where there is room. */
export function limitRows(rows: LabelledRow[], size = Infinity): LabelledRow[] {
  if (size >= rows.length) return rows;
  return samples(rows, size, () => {
    const order = ranked(rows, 0);
    const chosen = choose(order, withEveryLabel(quotasFor(order, size), order, size));
    return rows.filter((row) => chosen.has(row));
  });
}

/** A stratified split in which equal texts stay on one side, so the test part can be a little larger than asked. */
export function splitRows(
  rows: LabelledRow[],
  { test, seed }: { test: number; seed: number },
  textColumns: readonly number[],
): { test: LabelledRow[]; training: LabelledRow[] } {
  return splits(rows, [test, seed, textColumns], () => {
    const copies = groupBy(rows, (row) => textKeyOf(row, textColumns));
    const size = Math.max(1, Math.round(test * rows.length));
    const order = ranked(rows, seed);
    const chosen = choose(order, quotasFor(order, size), (row) => copies.get(textKeyOf(row, textColumns))!);
    return { test: rows.filter((row) => chosen.has(row)), training: rows.filter((row) => !chosen.has(row)) };
  });
}
