import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { homogeneityPValue } from '../../src/core/statistics/homogeneity';
import { poweredShare } from '../../src/core/statistics/poweredShare';

interface ShareWorld {
  checked: number;
  share: number;
  recall: number;
  falseAlarms: number;
  /** Rows of one group are all alike. */
  groupSize?: number;
}

/** How often the interval holds the true share, and how often a random sample is taken for none. */
export function simulateShares(
  { checked, share, recall, falseAlarms, groupSize = 1 }: ShareWorld,
  times: number,
  rows = 2000,
) {
  const generator = xoroshiro128plus(checked);
  generator.jump();
  const draw = () => {
    const has = uniformFloat64(generator) < share;
    return { has, isGiven: uniformFloat64(generator) < (has ? recall : falseAlarms) };
  };
  let [covered, refused] = [0, 0];
  for (let time = 0; time < times; time++) {
    const sample = Array.from({ length: checked / groupSize }, (_, group) => ({ ...draw(), group })).flatMap(
      (row) => new Array<typeof row>(groupSize).fill(row),
    );
    let given = 0;
    for (let row = 0; row < rows; row++) given += Number(draw().isGiven);
    const [low, high] = poweredShare(sample, given, rows).interval;
    covered += Number(low <= share && share <= high);
    const own = sample.filter(({ isGiven }) => isGiven).length;
    const pValue = homogeneityPValue([
      [own, given],
      [checked - own, rows - given],
    ]);
    refused += Number(pValue < 0.001);
  }
  return { coverage: covered / times, refused: refused / times };
}
