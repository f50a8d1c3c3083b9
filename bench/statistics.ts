import { median, range, sum } from 'd3-array';
import { intervalOf } from '../src/core/statistics/interval';
import { pairedTest } from '../src/core/statistics/pairedTest';
import type { SingleLabelMetric } from '../src/core/tasks/single/metrics';
import {
  balanced,
  coverage,
  differenceCoverage,
  falseAlarms,
  independent,
  metricNames,
  repeated,
  rowsOf,
  sampler,
  statisticFor,
  withRareLabel,
  type Scenario,
} from '../test/support/simulatedRuns';

/** The first label has 16 times the rows of the last, and the rarer a label is, the more often it is missed. */
function longTail(labels: number) {
  const weights = range(labels).map((rank) => 1 / (rank + 5));
  return {
    shares: weights.map((weight) => weight / sum(weights)),
    recalls: range(labels).map((rank) => 0.9 - (0.3 * rank) / labels),
  };
}

const populations = Object.entries({
  '2 labels, 60% right': balanced(2, 0.6),
  '2 labels, 95% right': balanced(2, 0.95),
  '2, one rare, recall 30%': withRareLabel(2, 0.3, 0.97),
  '2, one rare, recall 90%': withRareLabel(2, 0.9, 0.95),
  '5 labels, 80% right': balanced(5, 0.8),
  '5 grades, 70% right': { ...balanced(5, 0.7), isGraded: true },
  '5, one rare, recall 30%': withRareLabel(5, 0.3, 0.8),
  '5, one rare, recall 90%': withRareLabel(5, 0.9, 0.9),
  '77 labels, 80% right': balanced(77, 0.8),
  '77 labels, long tail': longTail(77),
});

const designs = Object.entries({
  '100 rows': independent(100),
  '300 rows': independent(300),
  '1,000 rows': independent(1000),
  '30 groups of 20, r 0': { sizes: repeated(30, 20), correlation: 0 },
  '30 groups of 20, r 0.1': { sizes: repeated(30, 20), correlation: 0.1 },
  '30 groups of 20, r 0.5': { sizes: repeated(30, 20), correlation: 0.5 },
  '40 of 1 to 80, r 0.2': {
    sizes: range(40).map((rank) => Math.round(80 * 0.895 ** rank)),
    correlation: 0.2,
  },
  '10 groups of 30, r 0.2': { sizes: repeated(10, 30), correlation: 0.2 },
  '100 texts, 3 copies': { sizes: repeated(100, 3), correlation: 1 },
});

/** Simulates how often intervals hold the truth and tests raise false alarms, and times both on 100,000 rows. */
export function statistics(): void {
  times();
  intervals(2000);
  comparisons('Equal prompts called different', falseAlarms, 1000, [0, 6]);
  comparisons('Intervals that hold the true difference', differenceCoverage, 400, [93, 97]);
}

type Target = [least: number, most: number];

const printLine = (name: string, cells: string[]) =>
  console.log(
    name.padEnd(26) + cells.map((cell, i) => cell.padStart(Math.max(7, metricNames[i]!.length + 1))).join(''),
  );

const marked = (percent: number, [least, most]: Target) =>
  percent.toFixed(1) + (percent < least ? '-' : percent > most ? '+' : ' ');

function printMisses(percents: number[], [least, most]: Target): void {
  const [under, over] = [sum(percents, (p) => Number(p < least)), sum(percents, (p) => Number(p > most))];
  console.log(
    `Of ${percents.length} cells, ${under} are under ${least}% (-) and ${over} are over ${most}% (+).`,
  );
}

function intervals(trials: number): void {
  const target: Target = [93, 97];
  console.log(
    `\nIntervals that hold the true figure, in % of ${trials} samples. r is the correlation within a group.`,
  );
  const percents = designs.flatMap(([designName, design], row) => {
    console.log();
    printLine(designName, metricNames);
    return populations.flatMap(([name, population], column) => {
      const seed = 100 + row * populations.length + column;
      const covered = coverage(metricNames, { ...population, ...design }, trials, seed);
      printLine(
        `  ${name}`,
        covered.map((percent) => marked(percent, target)),
      );
      return covered;
    });
  });
  printMisses(percents, target);
}

/** A test costs more than an interval, so each metric meets each design on one population, a different one each time. */
function comparisons(title: string, simulate: typeof falseAlarms, trials: number, target: Target): void {
  console.log(`\n${title}, in % of ${trials} samples`);
  printLine('', metricNames);
  const percents = designs.flatMap(([designName, design], row) => {
    const line = metricNames.map((name, column) => {
      const [, population] = populations[(row + 7 * column + 1) % populations.length]!;
      return simulate(name, { ...population, ...design }, trials, 1000 + row * metricNames.length + column);
    });
    printLine(
      designName,
      line.map((percent) => marked(percent, target)),
    );
    return line;
  });
  printMisses(percents, target);
}

function milliseconds(work: () => unknown): string {
  const took = range(3).map(() => {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  });
  return `${median(took)!.toFixed(0)} ms`;
}

function times(): void {
  const groupings = {
    'no groups': repeated(100_000, 1),
    '30,000 groups': [...repeated(20_000, 3), ...repeated(10_000, 4)],
    '100 groups': repeated(100, 1000),
  };
  const metrics: [SingleLabelMetric, labels: number][] = [
    ['accuracy', 2],
    ['macroF1', 2],
    ['macroF1', 77],
    ['mcc', 77],
    ['macroF1', 1000],
  ];
  console.log(
    'On 100,000 rows, the median of three processor times. The second prompt is clearly worse, so the test draws long.',
  );
  for (const [name, labels] of metrics)
    for (const [grouping, sizes] of Object.entries(groupings)) {
      const scenario: Scenario = { ...balanced(labels, 0.8), sizes, correlation: 0.1 };
      const statistic = statisticFor(name, scenario);
      const { gold, groups, answer } = sampler(scenario, 1)();
      const first = rowsOf(statistic, gold, answer());
      const second = rowsOf(statistic, gold, answer(repeated(labels, 0.78)));
      const interval = milliseconds(() => intervalOf(statistic, first, groups));
      const test = milliseconds(() => pairedTest(statistic, first, second, groups));
      console.log(`${name}, ${labels} labels, ${grouping}: interval ${interval}, paired test ${test}`);
    }
}
