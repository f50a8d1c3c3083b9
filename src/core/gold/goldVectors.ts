import { sum } from 'd3-array';
import { fold } from '../names';
import { agreementOf } from './agreement';

// Numbers with a place for each label look like the votes of raters, but behave as no raters do.

/** The gold values that some rows share. */
export interface Vector {
  values: string[];
  rows: number;
}

interface Numbers {
  numbers: number[];
  rows: number;
}

const truthValues = new Map(Object.entries({ false: 0, true: 1 }));
const numberOf = (value: string) => truthValues.get(fold(value)) ?? (value.trim() ? Number(value) : NaN);
const rowsOf = (some: Numbers[]) => sum(some.map(({ rows }) => rows));
const shareOf = (all: Numbers[], test: (numbers: number[]) => boolean) =>
  rowsOf(all.filter(({ numbers }) => test(numbers))) / rowsOf(all);

/** What the vectors are, as a sentence. Undefined if they can be votes. `areColumns` if each place is a column. */
export function whyNoVotes(
  vectors: Vector[],
  areColumns: boolean,
): { text: string; hasSeveral?: true } | undefined {
  const all = vectors.map(({ values, rows }) => ({ numbers: values.map(numberOf), rows }));
  const size = all[0]?.numbers.length ?? 0;
  if (size < 2 || all.some(({ numbers }) => numbers.length !== size || !numbers.every((one) => one >= 0)))
    return undefined;
  if (all.every(({ numbers }) => numbers.every((one) => one === 0 || one === 1))) {
    if (all.every(({ numbers }) => sum(numbers) === 1))
      return {
        text: `The gold is one-hot, with ${size} places, which Assay cannot match to the labels. List one label for each place under labels, in their order.`,
      };
    const multiHot = 'The rows have multiple labels, written as zeros and ones with a 1 for each label';
    if (neverAgreeOnOne(all, size)) return { text: `${multiHot}.`, hasSeveral: true };
    if (agreeByChance(all, size, areColumns))
      return {
        text: `${multiHot}. As the votes of raters, they would agree little more than by chance.`,
        hasSeveral: true,
      };
  }
  const usualSum = sharedSum(all);
  if (usualSum === undefined) return undefined;
  return {
    text: `The gold has ${usualSum === 1 ? 'a probability' : 'a count or a share'} for each label, and not the votes of raters: a row's numbers add up to ${usualSum}. If they are votes after all, give each rater a column.`,
  };
}

/** Raters who each say 1 this often would agree on it in some rows. */
function neverAgreeOnOne(all: Numbers[], size: number): boolean {
  return (
    size > 2 &&
    shareOf(all, (bits) => sum(bits) > 0) >= 0.8 &&
    shareOf(all, (bits) => sum(bits) === size) === 0 &&
    shareOf(all, (bits) => 2 * sum(bits) > size) < 0.1
  );
}

// With fewer places or rows, real raters can fall under this alpha by luck.
const leastPlaces = 4;
const leastRowsForAlpha = 30;
const leastAlpha = 0.1;

function agreeByChance(all: Numbers[], size: number, areColumns: boolean): boolean {
  if (size < leastPlaces || rowsOf(all) < leastRowsForAlpha) return false;
  const votes = all.flatMap(({ numbers, rows }) => new Array<string[]>(rows).fill(numbers.map(String)));
  // The user named the columns as raters, so it takes more to doubt them.
  const isDoubted = !areColumns || shareOf(all, (bits) => 2 * sum(bits) > size) < 0.25;
  return isDoubted && (agreementOf(votes)!.alpha ?? 1) < leastAlpha;
}

const leastRowsForCounts = 3;

/** The sum that nearly all rows have. A few may have lost a rater. */
function sharedSum(all: Numbers[]): number | undefined {
  const sums = all.flatMap(({ numbers, rows }) => new Array<number>(rows).fill(roundedSum(numbers)));
  const usualSum = sums.toSorted((a, b) => a - b)[sums.length >> 1]!;
  const alike = all.filter(({ numbers }) => roundedSum(numbers) === usualSum);
  // Raters who all give the commonest label share a sum too.
  const areUneven = shareOf(alike, (numbers) => numbers.some((one) => one !== numbers[0])) >= 0.5;
  const isEnough = usualSum === 1 || sums.length >= leastRowsForCounts;
  return isEnough && areUneven && rowsOf(alike) >= 0.9 * sums.length ? usualSum : undefined;
}

/** Shares are saved to a few digits, as in 0.33, 0.33 and 0.33. */
function roundedSum(numbers: number[]): number {
  const total = sum(numbers);
  return [1, 100].find((whole) => Math.abs(total - whole) <= 0.025 * whole) ?? Number(total.toPrecision(12));
}
