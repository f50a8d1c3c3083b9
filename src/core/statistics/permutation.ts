import { sum } from 'd3-array';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator';
import type { Change } from './changes';
import type { Statistic } from './statistic';

/** Differences that are closer than this are equal but for rounding. */
const tolerance = 1e-12;

const fewestDraws = 2_000;
const mostDraws = 100_000;
/** After this many draws with none as extreme, p is small enough for Holm's adjustment over 500 tests. */
const drawsForSmallP = 10_000;

/** Work is counted in sums that are read or changed. A whole test's takes about a fifth of a second. */
const mostWork = 60e6;
const mostWorkOfDraw = 3_000;
/** This many of the changes that matter most are swapped for real, however large they are. */
const fewestSwapped = 24;

/** Two runs' sums, while units are swapped between them. */
class SwappedRuns {
  constructor(
    readonly statistic: Statistic,
    private readonly first: Float64Array,
    private readonly second: Float64Array,
  ) {}

  /** Swaps units until this many of the change's units point forward. */
  turn(change: Change, forward: number): void {
    const times = forward - change.forward;
    if (times === 0) return;
    const { sums, amounts } = change;
    for (let i = 0; i < sums.length; i++) {
      const amount = times * amounts[i]!;
      this.first[sums[i]!]! -= amount;
      this.second[sums[i]!]! += amount;
    }
    change.forward = forward;
  }

  /** Infinite where a figure is undefined, so that such a swap counts against a verdict. */
  difference(): number {
    const first = this.statistic.valueOf(this.first);
    const second = this.statistic.valueOf(this.second);
    return first === null || second === null ? Infinity : second - first;
  }
}

/** How often swapping whole units between the runs at random gives a difference at least as large as theirs. */
export function permutationPValue(
  statistic: Statistic,
  firstSums: Float64Array,
  secondSums: Float64Array,
  observed: readonly Change[],
): number {
  const runs = new SwappedRuns(statistic, firstSums.slice(), secondSums.slice());
  const extreme = Math.abs(runs.difference()) - tolerance;
  if (extreme <= 0) return 1;
  const changes = observed.map((change) => ({ ...change }));
  const outcomes = changes.reduce((product, { count }) => product * (count + 1), 1);
  const isCheap = outcomes <= drawsForSmallP || outcomes * statistic.size <= 300_000;
  return isCheap ? Math.min(1, enumerated(runs, changes, extreme)) : sampled(runs, changes, extreme);
}

function enumerated(runs: SwappedRuns, changes: readonly Change[], extreme: number): number {
  const chances = changes.map(({ count }) => chancesOfHeads(count));
  const chanceFrom = (index: number): number => {
    const change = changes[index];
    if (!change) return Number(Math.abs(runs.difference()) >= extreme);
    let chance = 0;
    for (let forward = 0; forward <= change.count; forward++) {
      runs.turn(change, forward);
      chance += chances[index]![forward]! * chanceFrom(index + 1);
    }
    return chance;
  };
  return chanceFrom(0);
}

/** The binomial distribution of fair coins, worked out from its middle so that it cannot overflow. */
function chancesOfHeads(coins: number): Float64Array {
  const ways = new Float64Array(coins + 1);
  for (let heads = coins >> 1, relative = 1; heads >= 0; heads--) {
    ways[heads] = ways[coins - heads] = relative;
    relative *= heads / (coins - heads + 1);
  }
  const total = sum(ways);
  return ways.map((relative) => relative / total);
}

function sampled(runs: SwappedRuns, changes: readonly Change[], extreme: number): number {
  const random = xoroshiro128plus(1);
  // The first numbers from a small seed are mostly ones or mostly zeros.
  random.jump();
  const shuffle = (chosen: readonly Change[]) => {
    for (const change of chosen) runs.turn(change, headsOf(change.count, random));
  };
  shuffle(changes);
  const { swapped, deviationOfRest } = splitByEffect(runs, changes);
  const affordable = mostWork / (runs.statistic.size + sum(swapped, workOf));
  const limit = Math.min(mostDraws, Math.max(2 * fewestDraws, affordable));
  let [draws, asExtreme] = [0, 0];
  while (draws < limit && !isSettled(asExtreme, draws)) {
    for (const end = draws + fewestDraws; draws < end; draws++) {
      shuffle(swapped);
      const rest = deviationOfRest && deviationOfRest * standardNormal(random);
      const isMilder = Math.abs(runs.difference() + rest) < extreme;
      if (!isMilder) asExtreme++;
    }
  }
  return (asExtreme + 1) / (draws + 1);
}

/** Whether more draws would hardly move p across 0.05. */
function isSettled(asExtreme: number, draws: number): boolean {
  const errors = (asExtreme - 0.05 * draws) / Math.sqrt(0.05 * 0.95 * draws);
  return errors > 4 || (errors < -4 && draws >= drawsForSmallP);
}

const workOf = ({ sums, count }: Change) => sums.length + 4 + count / 8;

/**
 * Swapping thousands of changes for each draw would take seconds. Then only those that matter most are swapped. The
 * rest are many and small, so their total is close to normal: they are set to favour neither run, and drawn as one number.
 */
function splitByEffect(runs: SwappedRuns, changes: readonly Change[]) {
  if (sum(changes, workOf) <= mostWorkOfDraw) return { swapped: changes, deviationOfRest: 0 };
  const before = runs.difference();
  const byEffect = changes
    .map((change) => {
      const { forward } = change;
      runs.turn(change, forward === 0 ? 1 : forward - 1);
      const effect = Math.abs(runs.difference() - before) / 2;
      runs.turn(change, forward);
      return { change, effect };
    })
    .sort((a, b) => b.effect - a.effect);
  const swapped: Change[] = [];
  let [work, variance] = [0, 0];
  for (const { change, effect } of byEffect) {
    work += workOf(change);
    if (work <= mostWorkOfDraw || swapped.length < fewestSwapped) swapped.push(change);
    else {
      variance += change.count * effect ** 2;
      runs.turn(change, change.count / 2);
    }
  }
  return { swapped, deviationOfRest: Math.sqrt(variance) };
}

/** Tosses 32 coins at a time, as the bits of one number. */
function headsOf(coins: number, random: RandomGenerator): number {
  let heads = 0;
  for (let left = coins; left > 0; left -= 32) {
    let bits = random.next() >>> Math.max(0, 32 - left);
    bits -= (bits >>> 1) & 0x55555555;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    heads += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return heads;
}

/** Box and Muller's method. */
function standardNormal(random: RandomGenerator): number {
  return (
    Math.sqrt(-2 * Math.log(1 - uniformFloat64(random))) * Math.cos(2 * Math.PI * uniformFloat64(random))
  );
}
