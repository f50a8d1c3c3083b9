import { median } from 'd3-array';
import type { RunEvidence } from '../core/analysis/evidence';
import type { RaterLine, RatersReport } from '../core/analysis/raters';
import type { Slicing } from '../core/analysis/slices';
import { describeP } from '../core/comparison/describe';
import { count, interval, noValue, percent, ratio } from '../core/format';
import { markOfDeferred } from '../core/runs/describe';
import { changeTitles } from '../core/runs/further';
import type { MetricFigure } from '../core/tasks/figures';
import {
  metricDifference,
  metricInterval,
  metricName,
  metricTitle,
  metricValue,
} from '../core/tasks/metricNames';
import type { StabilityView } from '../core/views/resultsPage';
import { table, type Table } from './document';

// The raters, the slices and the stability of a run, as the page, the terminal and reports all show them.

interface Section {
  table: Table;
  /** What the table comes to, and how to read it. */
  notes: string[];
}

/** Past `mostRaters`, only those with the most rows are listed. */
export function sectionsOf(
  { raters, slicings, stability }: RunEvidence,
  metric: MetricFigure,
  mostRaters = Infinity,
): Section[] {
  const looked = slicings.flatMap(({ slices }) => slices).length;
  return [
    ...(raters ? [ratersSection(raters, mostRaters)] : []),
    ...slicings.map((slicing) => slicesSection(slicing, metric, looked)),
    ...(stability ? [stabilitySection(stability, metric)] : []),
  ];
}

const fewVotes = 100;

const points = (difference: number) => metricDifference({ name: 'accuracy' }, difference);
const reachOf = ({ interval: ends }: RaterLine) => ends.map(points).join(' to ');
const verdictMarks = { better: 'model better', worse: 'model worse', 'no clear difference': '' };

export function ratersSection(
  { lines, overall, pairs, areByPosition, tiedRows }: RatersReport,
  most = Infinity,
): Section {
  const about = [
    tiedRows > 0 &&
      `That includes ${count(tiedRows, 'row')} with a tied vote, which the other figures leave out.`,
    areByPosition &&
      'Raters are named by the position of their vote, so one name may stand for several people. If a column says who they are, name it in data.raters.',
  ].flatMap((note) => note || []);
  if (pairs.length) {
    const isGraded = pairs[0]!.weightedKappa !== undefined;
    const hasKappa = pairs.some(({ kappa }) => kappa !== null);
    const header = [
      'Pair',
      'Rows',
      'Agree',
      ...(hasKappa ? ["Cohen's kappa", '95% interval'] : []),
      ...(isGraded ? ['Weighted kappa'] : []),
    ];
    const rows = pairs.map((pair) =>
      [
        `${pair.first} and ${pair.second}`,
        count(pair.rows),
        percent(pair.agreement),
        ratio(pair.kappa),
        pair.interval ? metricInterval({ name: 'kappa' }, pair.interval) : noValue,
        ratio(pair.weightedKappa ?? null),
      ].slice(0, header.length),
    );
    return {
      table: table('The model beside each rater', header, 'lr', rows),
      notes: ['Each pair is on the rows that both raters labelled.', ...about],
    };
  }
  const shown = lines.length > most ? lines.toSorted((a, b) => b.rows - a.rows).slice(0, most) : lines;
  const rows = [...(overall ? [overall] : []), ...shown].map((line) => [
    line.name,
    count(line.rows),
    percent(line.rater),
    percent(line.model),
    points(line.difference),
    reachOf(line),
    verdictMarks[line.verdict],
  ]);
  const title = `The model beside each rater${shown.length < lines.length ? ` (${shown.length} of ${count(lines.length)})` : ''}`;
  return {
    table: {
      ...table(
        title,
        ['Rater', 'Votes', 'Rater agrees', 'Model agrees', 'Difference', '95% interval', ''],
        'lrrrrrl',
        rows,
      ),
      strong: [0],
    },
    notes: overall
      ? [describeRaters(overall, lines), ...about]
      : ['The other raters have no majority on any row, so the model cannot be compared with them.'],
  };
}

function describeRaters(overall: RaterLine, lines: RaterLine[]): string {
  const verdict = {
    better: 'is clearly better',
    worse: 'is clearly worse',
    'no clear difference': 'is no clear difference',
  }[overall.verdict];
  const [better, worse] = (['better', 'worse'] as const).map(
    (one) => lines.filter((line) => line.verdict === one).length,
  ) as [number, number];
  const votes = Math.round(median(lines, ({ rows }) => rows)!);
  return (
    `A rater matches the vote of the other raters ${percent(overall.rater)} of the time. On the same rows, the model matches it ${percent(overall.model)} of the time, which ${verdict} ` +
    `(${points(overall.difference)} points, 95% interval ${reachOf(overall)}, ${describeP(overall.pValue)}). ` +
    `Of the ${count(lines.length, 'rater')}, ${count(worse)} clearly beat the model and ${count(better)} are clearly beaten by it, after adjusting for the number of raters.` +
    (votes < fewVotes
      ? ` A typical rater has only ${count(votes, 'vote')}, on which only a large difference is clear.`
      : '')
  );
}

export function describeSlices(worse: number, looked: number): string {
  const allowing = `allowing for the ${count(looked, 'slice')} looked at`;
  if (looked === 1) return 'All rows have the same value.';
  return worse
    ? `${count(worse, 'slice')} ${worse === 1 ? 'is' : 'are'} clearly worse than the other rows, ${allowing}.`
    : `No slice is clearly worse than the other rows, ${allowing}.`;
}

const withMark = (metric: MetricFigure) => metricValue(metric, metric.value) + markOfDeferred(metric);
const intervalIn = (metric: MetricFigure) =>
  metric.interval ? metricInterval(metric, metric.interval) : noValue;

function slicesSection({ name, slices }: Slicing, metric: MetricFigure, looked: number): Section {
  const isOther = metric.name !== 'accuracy';
  const rows = slices.map(({ name: value, figures, isWorse }) => [
    value,
    count(figures.rows),
    withMark(figures.metric),
    intervalIn(figures.metric),
    ...(isOther ? [percent(figures.accuracy)] : []),
    isWorse ? 'clearly worse' : '',
  ]);
  const header = [name, 'Rows', metricTitle(metric), '95% interval', ...(isOther ? ['Accuracy'] : []), ''];
  return {
    table: table(`By ${name}`, header, `l${'r'.repeat(header.length - 2)}l`, rows),
    notes: [describeSlices(slices.filter(({ isWorse }) => isWorse).length, looked)],
  };
}

export function stabilitySection({ effects, skipped }: StabilityView, metric: MetricFigure): Section {
  const rows = effects.map((effect) => [
    changeTitles[effect.change],
    percent(effect.flipped),
    effect.interval ? interval(effect.interval) : noValue,
    withMark(effect.metric),
  ]);
  return {
    table: table('Stability', ['Change', 'Rows that flip', '95% interval', metricTitle(metric)], 'lr', rows),
    notes: [
      `A row flips if it gets another label after the change. With no change, ${metricName(metric)} is ${withMark(metric)}.`,
      ...(effects.some(({ change }) => change === 'none')
        ? [
            'The model samples, so some rows flip by chance alone. The first line shows how many. A change matters only if it flips more rows than that.',
          ]
        : []),
      ...effects.flatMap(({ change, failed, unchanged }) => [
        ...(failed
          ? [
              `${changeTitles[change]}: ${count(failed, 'row')} failed. They are left out of the share that flips, and count as mistakes in ${metricName(metric)}.`,
            ]
          : []),
        ...(unchanged
          ? [`${count(unchanged, 'row')} had no word to put a typo in, and could not flip.`]
          : []),
      ]),
      ...skipped.map(({ change, reason }) => `${changeTitles[change]}: not tried, since ${reason}.`),
    ],
  };
}
