import { sum, transpose } from 'd3-array';

type Counts = [first: number, second: number];

// Pearson's test rejects too often where a cell expects fewer rows.
const leastExpected = 5;

/** The p-value of Pearson's chi-squared test that two samples have the same shares. Rare categories are pooled. */
export function homogeneityPValue(categories: readonly Counts[]): number {
  const totals = transpose<number>(categories).map((counts) => sum(counts));
  const [total, smaller] = [sum(totals), Math.min(...totals)];
  const pooled: Counts[] = [];
  // From the commonest down, so that the last of the rare ones join the category that is least swamped by them.
  let open: Counts = [0, 0];
  for (const [first, second] of categories.toSorted((a, b) => sum(b) - sum(a))) {
    open = [open[0] + first, open[1] + second];
    if ((sum(open) * smaller) / total < leastExpected) continue;
    pooled.push(open);
    open = [0, 0];
  }
  const last = pooled.pop() ?? [0, 0];
  const rest: Counts = [last[0] + open[0], last[1] + open[1]];
  if (pooled.length === 0) return exactPValue(open, last);
  const statistic = sum([...pooled, rest], (counts) =>
    sum(counts, (seen, side) => {
      const expected = (sum(counts) * totals[side]!) / total;
      return (seen - expected) ** 2 / expected;
    }),
  );
  return chiSquaredTail(statistic, pooled.length);
}

/** Fisher's test of the rare categories against the common one, with twice the smaller tail. */
function exactPValue(rare: Counts, common: Counts): number {
  return Math.min(1, 2 * Math.min(...fisherTails(rare, common)));
}

/** Fisher's exact test: how often chance would give the first sample at most, and at least, this many of `some`. */
export function fisherTails(some: Counts, others: Counts): [atMost: number, atLeast: number] {
  const [drawn, first, second] = [sum(some), some[0] + others[0], some[1] + others[1]];
  const lowest = Math.max(0, drawn - second);
  const logs = [0];
  for (let k = lowest; k < Math.min(drawn, first); k++)
    logs.push(logs.at(-1)! + Math.log(((drawn - k) * (first - k)) / ((k + 1) * (second - drawn + k + 1))));
  const top = logs.reduce((a, b) => Math.max(a, b));
  const weights = logs.map((log) => Math.exp(log - top));
  const at = some[0] - lowest;
  return [sum(weights.slice(0, at + 1)) / sum(weights), sum(weights.slice(at)) / sum(weights)];
}

/** By the series of the incomplete gamma function. Its error of about 1e-13 is far under any level that is tested. */
export function chiSquaredTail(statistic: number, degrees: number): number {
  const [shape, x] = [degrees / 2, statistic / 2];
  if (x === 0) return 1;
  let logGamma = degrees % 2 ? Math.log(Math.PI) / 2 : 0;
  for (let factor = shape; factor > 0; factor--) logGamma += Math.log(factor);
  let [logTerm, below] = [shape * Math.log(x) - x - logGamma, 0];
  for (let k = 1; k < x || logTerm > -40; k++) {
    below += Math.exp(logTerm);
    logTerm += Math.log(x / (shape + k));
  }
  return Math.max(0, 1 - below);
}
