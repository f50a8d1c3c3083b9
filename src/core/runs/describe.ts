import { baseName, count, percent } from '../format';
import { fitsThresholds, type Usage } from '../models/answer';
import { quote } from '../names';
import type { RowCounts } from '../parts/prepare';
import { aboutModel, isPrompted } from '../predictors/kinds/predictorFor';
import { answeredRows, type Figures, type MetricFigure } from '../tasks/figures';
import { beatsMajority } from '../tasks/measure';
import { metricInterval, metricName, metricValue } from '../tasks/metricNames';
import type { Fitted } from '../tasks/task';
import { isFinalTest, type Run, type RunHeader, type RunRow, type RunSummary, type StudyMark } from './run';
import { markOfSeveralModels } from './serverModels';

// The words that the terminal and the editor both use for a run.

/** As in "examples.perLabel 2, examples.seed 0". */
export function describeVaried({ vary }: Pick<StudyMark, 'vary'>): string {
  return Object.entries(vary)
    .map((pair) => pair.join(' '))
    .join(', ');
}

/** As in "with data.limit=50". Undefined for a run of the file as it is written. */
export function describeFlags({ study, overrides }: RunHeader): string | undefined {
  const flags = study ? (study.flags ?? []) : overrides;
  return flags.length ? `with ${flags.join(', ')}` : undefined;
}

/** How text was asked for. Undefined if none was. */
export function describeGeneration({ settings, model }: RunHeader): string | undefined {
  const { reason } = settings.answer;
  if (reason && isPrompted(model))
    return `Reasoning of up to ${count(reason.maxTokens, 'token')}, then the answer`;
  if (!settings.answer.generate || !isPrompted(model)) return undefined;
  const { decoding, samples, rowsPerRequest } = settings.answer.generate;
  return [
    samples > 1 ? `A vote of ${samples} replies` : rowsPerRequest ? 'Replies' : 'One reply a row',
    ...(rowsPerRequest ? [`${count(rowsPerRequest, 'row')} at a time`] : []),
    `up to ${count(decoding.maxTokens, 'token')}`,
    ...(decoding.temperature ? [`temperature ${decoding.temperature}`] : []),
  ].join(', ');
}

export function describeUsage({ requests, promptTokens, replyTokens }: Usage): string {
  const tokens =
    promptTokens === null || replyTokens === null
      ? ''
      : `, with ${count(promptTokens)} tokens in and ${count(replyTokens)} out`;
  return `${count(requests, 'request')} answered${tokens}`;
}

/** As in "a sample of 50 rows". Undefined for any other run. */
export function describeSample({ subset, counts }: RunHeader): string | undefined {
  return subset === 'sample' ? `a sample of ${count(counts.planned, 'row')}` : undefined;
}

/** As in "the dev part". Undefined unless the split has both a dev and a test part, or the test part was asked for. */
export function describeSplit({ split, counts, triedOnTest }: RunHeader): string | undefined {
  return split && (split === 'dev' || counts.otherPart !== undefined || triedOnTest)
    ? `the ${split} part`
    : undefined;
}

/** Undefined unless the run asked for the test part. */
export function describeTries({ triedOnTest }: RunHeader): string | undefined {
  if (!triedOnTest) return undefined;
  return triedOnTest.length === 1
    ? 'This is the first prompt to be tried on the test part.'
    : `${count(triedOnTest.length)} different prompts have been tried on the test part, or on some of its rows. If you choose among them by these results, the figure of the one that you choose will be too high.`;
}

/**
 * As in "73% (68–78)" or "macro F1 0.61 (0.55–0.67)", for a run that has ended. `rows` says what it is on, which by
 * default only a sample or a final test does.
 */
export function describeHeadline(
  run: RunSummary,
  rows = describeSample(run.header) ?? describeTest(run.header),
): string {
  return describeResult(run, rows) + markOfSeveralModels(run.ending);
}

const describeTest = (header: RunHeader) => (isFinalTest(header) ? describeSplit(header) : undefined);

function describeResult({ header, ending }: RunSummary, on: string | undefined): string {
  const { rows, accuracy, failed, metric } = ending!.headline;
  const answered = rows * (1 - (metric.deferred ?? 0));
  if (header.subset === 'mistakes')
    return `${count(Math.round((accuracy ?? 0) * answered))} of ${count(rows, 'mistake')} now right`;
  const isAccuracy = metric.name === 'accuracy';
  const figure = [
    isAccuracy ? '' : metricName({ name: metric.name }),
    metricValue(metric, metric.value, true),
    metric.interval && `(${metricInterval(metric, metric.interval, true)})`,
    on && `on ${on}`,
  ];
  const result = rows ? figure.filter(Boolean).join(' ') + markOfDeferred(metric) : 'no result';
  if (!failed) return result;
  return `${result}, ${count(failed)} failed${isAccuracy ? `: at most ${percent((accuracy ?? 0) + failed / answered, 0)}` : ''}`;
}

/** To follow a metric. Empty if no row was deferred. */
export function markOfDeferred({ deferred }: Pick<MetricFigure, 'deferred'>): string {
  return deferred ? `, ${percent(deferred, 0)} deferred` : '';
}

/** Says what the figures are on. Undefined if no row was deferred. */
export function describeDeferred(
  { settings }: Pick<RunHeader, 'settings'>,
  figures: Figures,
): string | undefined {
  if (!figures.deferred) return undefined;
  return `${count(figures.deferred, 'row')} under ${settings.answer.unsure!} confidence. The other figures are on the other ${count(answeredRows(figures))}`;
}

/** Undefined unless some label has a threshold. */
export function describeThresholds(
  { labels, settings }: RunHeader,
  fitted: Fitted | undefined,
): string | undefined {
  const rules = new Map(settings.answer.thresholds?.map(({ label, rule }) => [label, rule]));
  const each = labels.flatMap(({ name }, i) => {
    const [threshold = null, rule = 'best'] = [fitted?.thresholds?.[i], rules.get(name)];
    const [target] = typeof rule === 'object' ? Object.entries(rule) : [];
    return threshold === null
      ? []
      : `${quote(name)} from ${threshold}${target ? `, for a ${target[0]} of ${percent(target[1], 0)}` : ''}`;
  });
  if (each.length === 0) return undefined;
  const how = fitsThresholds(settings.answer)
    ? ' That was fitted on training rows, so these rows are a fair test of it.'
    : '';
  return `A label is given by its probability: ${each.join('; ')}.${how}`;
}

export function describeMistakeOrder({ task }: Pick<RunHeader, 'task'>): string {
  return task === undefined || task === 'text' ? 'the most confident first' : 'the farthest off first';
}

/** Undefined unless the run fails to beat the commonest label. */
export function describeMajorityUnbeaten(
  { subset }: Pick<RunHeader, 'subset'>,
  metric: MetricFigure,
): string | undefined {
  if (subset === 'mistakes' || beatsMajority(metric) !== false) return undefined;
  const { label, value } = metric.ofMajority!;
  return `This does not beat always answering ${quote(label)}, whose ${metricName(metric)} would be ${metricValue(metric, value)}.`;
}

/** As in "95% interval 68.0–78.1". */
export function describeInterval(metric: MetricFigure): string {
  if (metric.value === null) return '';
  return metric.interval
    ? `95% interval ${metricInterval(metric, metric.interval)}`
    : 'too few rows for an interval';
}

/** For grades, or a metric that depends on it, as in "low < medium < high". Otherwise empty. */
export function describeOrder({
  settings,
  labels,
  task,
}: Pick<RunHeader, 'settings' | 'labels' | 'task'>): string {
  return task === 'graded' || settings.metric === 'weightedKappa'
    ? labels.map(({ name }) => name).join(' < ')
    : '';
}

/** The commonest label, and what it scores if the metric is not accuracy, as in "ok: macro F1 0.313". */
export function describeMajority(metric: MetricFigure, label: string): string {
  const own = metric.name !== 'accuracy' && metric.ofMajority;
  return own ? `${label}: ${metricName({ name: metric.name })} ${metricValue(metric, own.value)}` : label;
}

/** To follow an interval. Empty if every row stands by itself. */
export function describeGroups({ settings }: Pick<RunHeader, 'settings'>, { rows, groups }: Figures): string {
  if (groups === rows) return '';
  return settings.data.group === undefined
    ? count(groups, 'distinct text')
    : `${count(groups, 'group')} by ${settings.data.group}`;
}

/** Accounts for every row of the file. `lost` are planned rows that have no result. */
export function describeRows(
  counts: RowCounts,
  lost: [number, string][],
  ending: string,
  names: { rest?: string; training?: string; otherPart?: string } = {},
): string {
  const { read, filteredOut, merged = 0, tied, withoutGold, training, otherPart = 0, planned } = counts;
  const parts: [number, string][] = [
    [filteredOut, 'filtered out'],
    [merged, "counted as another rater's vote"],
    [tied, 'tied'],
    [withoutGold, 'without gold'],
    [training, names.training ?? 'kept for training'],
    [otherPart, names.otherPart ?? 'kept for the test'],
    [
      read - filteredOut - merged - tied - withoutGold - training - otherPart - planned,
      names.rest ?? 'left out by the limit',
    ],
    ...lost,
  ];
  const others = parts.filter(([amount]) => amount > 0).map(([amount, what]) => `${count(amount)} ${what}`);
  return [`${count(read, 'row')} read`, ...others, ending].join(', ');
}

export function describeCounts(
  { counts, subset, split, ownData }: RunHeader,
  { rows, failed, deferred }: Figures,
): string {
  const apart = [
    ...(failed ? [`${count(failed)} failed`] : []),
    ...(deferred ? [`${count(deferred)} ${deferred === 1 ? 'was' : 'were'} deferred`] : []),
  ];
  const lost: [number, string][] = [[counts.planned - rows, 'not reached']];
  const names = {
    rest: subset && { sample: 'outside the sample', mistakes: 'left aside' }[subset],
    otherPart: split === 'test' ? 'in the dev part' : undefined,
    training: ownData && 'left out because the classifier was fitted on them',
  };
  return describeRows(
    counts,
    lost,
    `${count(rows)} evaluated${apart.length ? `, of which ${apart.join(' and ')}` : ''}`,
    names,
  );
}

/** Undefined if the run had none. */
export function describeExamples(
  { settings: { examples, data }, examples: fixed, ownData }: RunHeader,
  rows: RunRow[],
): string | undefined {
  const amount = fixed.length || (rows[0]?.examples?.length ?? 0);
  if (!examples || amount === 0) return undefined;
  const isTraining = examples.from.file === (ownData ?? data.file) && examples.from.split;
  const source = `${isTraining ? 'the training part of ' : ''}${baseName(examples.from.file)}`;
  const how = { fixed: '', random: ', drawn anew for each row', nearest: ', the nearest to each row' };
  return `${count(amount, 'example')} from ${source}${how[examples.pick]}`;
}

export function workOf({ rows, ending }: Run): {
  computed: number;
  cached: number;
  rowsPerSecond: number | null;
} {
  const computed = rows.filter(({ cached, answer }) => !cached && answer.kind !== 'failed').length;
  const cached = rows.filter((row) => row.cached).length;
  return { computed, cached, rowsPerSecond: computed && ending?.seconds ? computed / ending.seconds : null };
}

export function describeWork(run: Run): string {
  const { computed, cached, rowsPerSecond } = workOf(run);
  const { origin } = aboutModel(run.header.model);
  if (origin !== undefined) return origin;
  const speed =
    rowsPerSecond && computed >= 10
      ? ` at ${rowsPerSecond.toFixed(rowsPerSecond < 1 ? 2 : 1)} rows a second`
      : '';
  const usage = run.ending?.usage ? `. ${describeUsage(run.ending.usage)}` : '';
  return `${count(computed)} computed${speed}, ${count(cached)} from the cache${usage}`;
}
