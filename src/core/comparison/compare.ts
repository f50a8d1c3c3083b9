import { groupBy } from '../counting';
import type { RowOutcome, RunOutcomes } from '../runs/outcome';
import { areOnOtherParts, taskOf, type RunHeader } from '../runs/run';
import { sharesText } from '../runs/sameRows';
import { modelsSpannedBy, type SpannedModels } from '../runs/serverModels';
import { rowsToNarrow, rowsToTell, significance, type PairedCounts } from '../statistics/paired';
import { pairedTest } from '../statistics/pairedTest';
import { valueOn, type Terms } from '../statistics/statistic';
import { isAnswered } from '../tasks/deferring';
import { taskFor, taskKey } from '../tasks/kinds/taskFor';
import { groupsIn } from '../tasks/measure';
import { chosenMetric, type MetricChoice } from '../tasks/metricNames';
import { predictionOf, type Prediction } from '../tasks/single/confusion';
import type { Judgement, LabelChange, Metric, RecallFall, TaskSettings, TaskShape } from '../tasks/task';
import { isDisagreement, pairsOf, sharesEnoughRows, type Pair } from './pairs';

/** The second run against the first, on the rows that they share. */
export interface Comparison extends PairedCounts {
  rows: number;
  /** How many independent units those rows are. */
  groups: number;
  /** Rows with different predictions, whether either is right or not. */
  disagreed: number;
  /** Those rows by their two predictions, the commonest first. */
  disagreements: { first: Prediction; second: Prediction; rows: number }[];
  accuracy: [first: number, second: number];
  /** The newer run's. The difference, its interval, the p-value and the verdict are about it. */
  metric: MetricChoice & { values: [first: number, second: number] };
  /** The newer run's metric, if it is undefined on these rows and accuracy stands in. */
  undefinedMetric?: MetricChoice;
  difference: number;
  interval: [number, number];
  pValue: number;
  verdict: 'better' | 'worse' | 'no clear difference';
  /** Paired rows that failed in the first run, and in the second. They are mistakes. */
  failed: [first: number, second: number];
  /** Paired rows that each run deferred. They are mistakes, so that deferring gains nothing. */
  deferred: [first: number, second: number];
  /** The difference is clear only because of them, or of empty replies. The verdict is then never "better". */
  decidedByFailures: boolean;
  /** For a difference that is not clear. */
  rowsToTell: number | null;
  labels: LabelChange[];
  /** Looked for only where the user chose no metric, since accuracy can hide them. */
  recallFalls: RecallFall[];
  /** Rows of either run that the other lacks. */
  unpaired: number;
  /** Paired rows whose gold differs between the runs. */
  regraded: number;
  hasOtherLabels: boolean;
  /** One run's rows were chosen for being wrong. */
  isUnfair: boolean;
  /** What the server reported in each run, if that is more than one model under a name. */
  spannedModels: SpannedModels | null;
}

const mostRegraded = 0.2;
const mostUnanswerable = 0.05;

function countsOf(pairs: Pair[]): PairedCounts {
  const counts: PairedCounts = { bothRight: 0, fixed: 0, broke: 0, bothWrong: 0 };
  for (const { change } of pairs) counts[change]++;
  return counts;
}

const hasFailed = ({ outcome }: Judgement) => outcome === 'failed';
const hasAnswer = (one: Judgement) => !hasFailed(one) && !one.isEmpty;

function testOn(metric: Metric, pairs: Pair[]) {
  const [first, second] = (['first', 'second'] as const).map((side) =>
    pairs.map((pair) => metric.termsOf(pair.gold, pair[side])),
  ) as [Terms[], Terms[]];
  const test = pairs.length ? pairedTest(metric.statistic, first, second, groupsIn(pairs)) : null;
  const values = [first, second].map((terms) => valueOn(metric.statistic, terms)) as [number, number];
  return test && { ...test, metric: { name: metric.name, positive: metric.positive, values } };
}

function verdictOn(test: { difference: number; pValue: number } | null): Comparison['verdict'] {
  if (!test || test.pValue >= significance) return 'no clear difference';
  return test.difference > 0 ? 'better' : 'worse';
}

/** A task that knows the labels of all these runs, to judge them side by side. */
export function commonTask(
  headers: RunHeader[],
  { metric, positive }: Pick<TaskSettings, 'metric' | 'positive'>,
) {
  const labelsOf = (shapes: TaskShape[]) => [
    ...new Map(shapes.flatMap(({ labels }) => labels.map((label) => [label.name, label]))).values(),
  ];
  const { task, fields } = headers[0]!;
  const all = headers.flatMap((header) => header.fields ?? []);
  const merged = fields?.map((field) => ({
    ...field,
    labels: labelsOf(all.filter(({ name }) => name === field.name)),
  }));
  return taskFor({ task, labels: labelsOf(headers), fields: merged, metric, positive });
}

/** Whether many rows now have gold that the older run could not have answered, as after renaming a label. */
function wasRelabelled(pairs: Pair[], older: RunHeader): boolean {
  const task = taskOf(older);
  const unanswerable = pairs.filter(
    ({ first, second, gold }) => first.gold !== second.gold && !task.isGold(gold),
  );
  return unanswerable.length > Math.max(2, mostUnanswerable * pairs.length);
}

/** There is no `comparison` if they share too few rows, or too few labels. */
export function compareRuns<V extends RowOutcome>(
  first: RunOutcomes<V>,
  second: RunOutcomes<V>,
): { comparison?: Comparison; pairs: Pair<V>[] } {
  const isSecondNewer = second.header.started >= first.header.started;
  const areApart =
    areOnOtherParts(first.header, second.header) || taskKey(first.header) !== taskKey(second.header);
  const pairs = areApart ? [] : pairsOf(first, second, isSecondNewer);
  const rows = pairs.length;
  const regraded = pairs.filter((pair) => pair.first.gold !== pair.second.gold).length;
  // Row numbers alone pair any two files. That many corrections at once are other rows.
  if (regraded > Math.max(2, mostRegraded * rows) && !sharesText(first.identities, second.identities))
    return { pairs: [] };
  if (!sharesEnoughRows(rows, first.outcomes.length, second.outcomes.length)) return { pairs };

  if (wasRelabelled(pairs, (isSecondNewer ? first : second).header)) return { pairs };

  const headers = [second.header, first.header];
  const { settings } = (isSecondNewer ? second : first).header;
  const task = commonTask(headers, settings);
  const ofChosen = testOn(task.metric(), pairs);
  const metric = ofChosen ? task.metric() : commonTask(headers, { ...settings, metric: 'accuracy' }).metric();
  const test = ofChosen ?? testOn(metric, pairs)!;
  const verdict = verdictOn(test);
  const isClear = verdict !== 'no clear difference';
  const answered = pairs.filter((pair) => hasAnswer(pair.first) && hasAnswer(pair.second));
  const decidedByFailures =
    isClear && answered.length < rows && verdict !== verdictOn(testOn(metric, answered));
  const counts = countsOf(pairs);
  const groups = new Set(groupsIn(pairs)).size;
  const labels = task.changesByLabel(pairs);
  const differing = pairs.filter(isDisagreement);
  const isUnfair = headers.some(({ subset }) => subset === 'mistakes');
  const isPlain = metric.name === 'accuracy' && groups === rows;
  const comparison: Comparison = {
    rows,
    groups,
    ...counts,
    disagreed: differing.length,
    disagreements: disagreementsAmong(differing),
    accuracy: [(counts.bothRight + counts.broke) / rows, (counts.bothRight + counts.fixed) / rows],
    ...test,
    ...(!ofChosen && { undefinedMetric: chosenMetric(settings) }),
    verdict: decidedByFailures && verdict === 'better' ? 'no clear difference' : verdict,
    failed: [
      pairs.filter((pair) => hasFailed(pair.first)).length,
      pairs.filter((pair) => hasFailed(pair.second)).length,
    ],
    deferred: [
      pairs.filter((pair) => !isAnswered(pair.first)).length,
      pairs.filter((pair) => !isAnswered(pair.second)).length,
    ],
    decidedByFailures,
    rowsToTell: isClear ? null : isPlain ? rowsToTell(counts) : rowsToNarrow(rows, test),
    labels,
    recallFalls: settings.metric || isUnfair ? [] : task.recallFalls(answered),
    unpaired: first.outcomes.length + second.outcomes.length - 2 * rows,
    regraded,
    hasOtherLabels: headers.some(
      (header) => header.labels.length > 0 && header.labels.length < labels.length,
    ),
    isUnfair,
    spannedModels: modelsSpannedBy(first, second),
  };
  return { comparison, pairs };
}

function disagreementsAmong(differing: Pair[]): Comparison['disagreements'] {
  const alike = groupBy(differing, ({ first, second }) =>
    JSON.stringify([predictionOf(first), predictionOf(second)]),
  );
  return [...alike.values()]
    .map((own) => ({
      first: predictionOf(own[0]!.first),
      second: predictionOf(own[0]!.second),
      rows: own.length,
    }))
    .sort((a, b) => b.rows - a.rows);
}
