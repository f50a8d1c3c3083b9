import { sortedJson } from '../data/hash';
import { baseName, count, percent } from '../format';
import type { ModelIdentity } from '../models/identity';
import { isPrompted } from '../predictors/kinds/predictorFor';
import { isFinalTest, type RunHeader, type RunSummary } from '../runs/run';
import type { MetricName } from '../settings/schema';
import { metricInterval, metricName, metricValue } from '../tasks/metricNames';

// How a classifier did when it was last evaluated. A frozen file and the JSON of `label` have it in this form.

export interface Measurement {
  /** The dataset's file name. */
  data: string;
  split: 'dev' | 'test' | null;
  isCrossValidated: boolean;
  date: string;
  rows: number;
  failed: number;
  deferredShare: number;
  metric: MetricName;
  positive: string | null;
  metricValue: number | null;
  metricInterval: [number, number] | null;
  accuracy: number | null;
  macroF1: number | null;
  /** A file that the run read has changed since. */
  isStale?: boolean;
}

/** What makes a run one of this classifier on this gold, besides the model. */
export interface ClassifierKey extends Pick<RunHeader, 'sources'> {
  prompt: Pick<RunHeader['prompt'], 'fingerprint'>;
  settings: Pick<RunHeader['settings'], 'data' | 'examples' | 'learn' | 'answer'>;
}

export function measurementOf({ header, ending }: RunSummary): Measurement {
  const { rows, failed, metric, accuracy, macroF1 } = ending!.headline;
  return {
    data: baseName(header.settings.data.file),
    split: header.split ?? null,
    isCrossValidated: header.model.kind === 'learned' && header.model.folds !== undefined,
    date: header.started,
    rows,
    failed,
    deferredShare: metric.deferred ?? 0,
    metric: metric.name,
    positive: metric.positive ?? null,
    metricValue: metric.value,
    metricInterval: metric.interval,
    accuracy,
    macroF1,
  };
}

/** The last finished run of this classifier, and then its last final test. A small trial gives way to a full run. */
export function lastMeasured<R extends RunSummary>(
  key: ClassifierKey,
  model: ModelIdentity,
  runs: readonly R[],
): R[] {
  const textOf = (
    { prompt, settings: { data, examples, learn, answer } }: ClassifierKey,
    identity: ModelIdentity,
  ) =>
    sortedJson(
      [isPrompted(identity) && prompt.fingerprint, identity, data, examples?.from, learn?.from, answer],
      ['device', 'engine', 'folds', 'limit'],
    );
  const isTrial = ({ header }: R) =>
    Number(header.subset !== undefined || header.settings.data.limit !== key.settings.data.limit);
  const own = runs
    .filter(({ header, ending }) => ending?.status === 'finished' && header.subset !== 'mistakes')
    .filter(({ header }) => textOf(header, header.model) === textOf(key, model))
    .sort((a, b) => isTrial(b) - isTrial(a) || a.header.started.localeCompare(b.header.started));
  return [false, true].flatMap(
    (isTest) => own.findLast(({ header }) => isFinalTest(header) === isTest) ?? [],
  );
}

export function hasOtherSources({ sources = [] }: ClassifierKey, { header }: RunSummary): boolean {
  // The fingerprint has all that matters of a template.
  return sources.some(
    ({ file, digest }) =>
      file !== header.prompt.template?.file &&
      !header.sources?.some((one) => one.file === file && one.digest === digest),
  );
}

export function describeMeasured(all: readonly Measurement[]): string {
  if (all.length === 0)
    return 'This prompt has never been measured with this model and these settings, so nothing says how often these labels are right. Evaluate it first.';
  const sentenceOf = (one: Measurement) => {
    const metric = { name: one.metric, positive: one.positive ?? undefined };
    const interval = one.metricInterval
      ? ` (95% interval ${metricInterval(metric, one.metricInterval)})`
      : '';
    const notes = [
      one.deferredShare > 0 && `leaving out the ${percent(one.deferredShare, 0)} that were deferred`,
      one.failed > 0 && `of which ${count(one.failed)} failed`,
      one.isCrossValidated && 'by cross-validation',
    ].filter(Boolean);
    const rows = `${count(one.rows, 'row')} of ${one.split ? `the ${one.split} part of ` : ''}${one.data}`;
    return `Measured on ${one.date.slice(0, 10)}: ${metricName(metric)} ${metricValue(metric, one.metricValue)}${interval} on ${[rows, ...notes].join(', ')}.${one.isStale ? ' The data has changed since.' : ''}`;
  };
  return all.map(sentenceOf).join(' ');
}
