import { wilsonInterval, z95 } from './wilson';

/** Rows by whether the first run and the second got them right. */
export interface PairedCounts {
  bothRight: number;
  fixed: number;
  broke: number;
  bothWrong: number;
}

/** McNemar's exact test, two-sided: how often fair coins would split the changed rows at least this unevenly. */
export function mcNemar({ fixed, broke }: Pick<PairedCounts, 'fixed' | 'broke'>): number {
  const [changed, fewer] = [fixed + broke, Math.min(fixed, broke)];
  // The tail relative to its largest term, whose logarithm is kept apart so that it cannot underflow.
  let logLargest = -changed * Math.LN2;
  let tail = 1;
  for (let heads = 1; heads <= fewer; heads++) {
    const growth = (changed - heads + 1) / heads;
    logLargest += Math.log(growth);
    tail = tail / growth + 1;
  }
  return Math.min(1, 2 * tail * Math.exp(logLargest));
}

/** The 95% interval of the second accuracy less the first: method 10 of Newcombe (1998), for paired proportions. */
export function newcombeInterval({ bothRight, fixed, broke, bothWrong }: PairedCounts): [number, number] {
  const rows = bothRight + fixed + broke + bothWrong;
  const [first, second] = [bothRight + broke, bothRight + fixed];
  const margins = Math.sqrt(first * (rows - first) * second * (rows - second));
  const cross = bothRight * bothWrong - fixed * broke;
  const correlation = margins === 0 ? 0 : (cross > 0 ? Math.max(0, cross - rows / 2) : cross) / margins;
  const reachOf = (right: number) =>
    wilsonInterval(right, rows).map((end) => Math.abs(end - right / rows)) as [number, number];
  const [[firstDown, firstUp], [secondDown, secondUp]] = [reachOf(first), reachOf(second)];
  const joined = (a: number, b: number) => Math.sqrt(Math.max(0, a * a - 2 * correlation * a * b + b * b));
  const difference = (fixed - broke) / rows;
  return [difference - joined(secondDown, firstUp), difference + joined(secondUp, firstDown)];
}

const z80 = 0.8416212335729143;

/** How many rows would show a true difference like this one four times in five (Connor 1987). Null if there is none. */
export function rowsToTell({ bothRight, fixed, broke, bothWrong }: PairedCounts): number | null {
  if (fixed === broke) return null;
  const rows = bothRight + fixed + broke + bothWrong;
  const [changed, difference] = [(fixed + broke) / rows, (fixed - broke) / rows];
  const needed =
    (z95 * Math.sqrt(changed) + z80 * Math.sqrt(changed - difference ** 2)) ** 2 / difference ** 2;
  // The exact test needs six changed rows at the least, which that approximation does not know.
  return Math.ceil(Math.max(needed, 6 / changed));
}

/** The same for any figure, from how far its 95% interval reaches on these rows. */
export function rowsToNarrow(
  rows: number,
  { difference, interval }: { difference: number; interval: [number, number] },
): number | null {
  const standardError = (interval[1] - interval[0]) / (2 * z95);
  return Math.abs(difference) < 1e-12
    ? null
    : Math.ceil(rows * (((z95 + z80) * standardError) / difference) ** 2);
}

/** Holm's adjustment for testing all of these at once. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = new Array<number>(pValues.length);
  let highest = 0;
  [...pValues.keys()]
    .sort((a, b) => pValues[a]! - pValues[b]!)
    .forEach(
      (i, rank) =>
        (adjusted[i] = highest = Math.max(highest, Math.min(1, (pValues.length - rank) * pValues[i]!))),
    );
  return adjusted;
}

/** A difference is clear if its p-value is below this. */
export const significance = 0.05;
