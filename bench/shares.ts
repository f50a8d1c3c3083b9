import { extent, max, median } from 'd3-array';
import { percent } from '../src/core/format';
import { simulateShares } from '../test/support/simulatedShares';

/** How often a share's interval holds the truth, for classifiers from useless to perfect. */
export function shares(): Promise<void> {
  const classifiers = [
    [1, 0],
    [0.95, 0.02],
    [0.8, 0.2],
    [0.5, 0.5],
  ] as const;
  for (const checked of [30, 100, 300, 1000]) {
    const cells = [0.02, 0.07, 0.2, 0.5].flatMap((share) =>
      classifiers.map(([recall, falseAlarms]) =>
        simulateShares({ checked, share, recall, falseAlarms }, 2000),
      ),
    );
    const coverage = cells.map((cell) => cell.coverage);
    console.log(
      `${checked} labelled rows: coverage ${extent(coverage)
        .map((one) => percent(one!))
        .join(' to ')}, median ${percent(median(coverage)!)}. Refused at most ${percent(
        max(cells, ({ refused }) => refused)!,
        2,
      )}`,
    );
  }
  return Promise.resolve();
}
