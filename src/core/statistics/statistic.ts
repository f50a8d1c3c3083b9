/** What one row adds to the sums. Equal rows share one object, so that callers need not allocate and they can be counted together. */
export type Terms = readonly (readonly [sum: number, amount: number])[];

/** A figure that follows from sums over rows. It does not change when all sums are multiplied by one number. */
export interface Statistic {
  /** How many sums. */
  size: number;
  /** Null where the figure is undefined on these rows. */
  valueOf(sums: Float64Array): number | null;
  range: readonly [number, number];
  /** It is sums[0] / sums[1], and a row adds 0 or 1 to each. */
  isShare?: boolean;
  /**
   * A few rows that would move the figure far, some up and some down, such as a rare label's hit and miss.
   * A sample can lack such rows by chance, so an interval leaves room for them.
   */
  influentialRows(sums: Float64Array): readonly Terms[];
}

export function valueOn(statistic: Statistic, rows: readonly Terms[]): number | null {
  if (rows.length === 0) return null;
  const sums = new Float64Array(statistic.size);
  for (const terms of rows) for (const [sum, amount] of terms) sums[sum]! += amount;
  return statistic.valueOf(sums);
}

const wrong: Terms = [[1, 1]];
const right: Terms = [[0, 1], ...wrong];

/** Accuracy, for any task, slice or bin. */
export const shareOfRight: Statistic & { termsOf(isRight: boolean): Terms } = {
  size: 2,
  range: [0, 1],
  isShare: true,
  valueOf: (sums) => (sums[1] === 0 ? null : sums[0]! / sums[1]!),
  influentialRows: () => [right, wrong],
  termsOf: (isRight) => (isRight ? right : wrong),
};
