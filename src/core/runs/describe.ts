import { baseName, count, interval, percent } from '../format';
import type { Usage } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import { quote } from '../names';
import type { Figures } from '../tasks/single/figures';
import type { RowCounts, Run, RunHeader, RunRow, RunSummary, StudyMark } from './run';
import { markOfSeveralModels } from './serverModels';

// The words that the terminal and the editor both use for a run.

export function describeModel(model: ModelIdentity): string {
  switch (model.kind) {
    case 'local':
      return `${model.name} (${model.weights}, ${model.device})`;
    case 'server':
      return `${model.name} (at ${[new URL(model.url).host, ...describeRequest(model.request)].join(', ')})`;
    case 'baseline':
      return `${model.name} baseline (trained on ${count(model.trainedOn, 'row')})`;
    case 'column':
      return `column ${quote(model.name)}`;
  }
}

/** A long value, such as a schema, is left out. */
function describeRequest(request: Record<string, unknown> = {}): string[] {
  return Object.entries(request).map(([field, value]) => {
    const text = JSON.stringify(value);
    return text.length > 40 ? field : `${field} ${text}`;
  });
}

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
  if (!settings.answer.generate || (model.kind === 'local' && model.classes)) return undefined;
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

/** As in "73% (68–78)", for a run that has ended. `rows` says what it is on, which by default only a sample does. */
export function describeHeadline(run: RunSummary, rows = describeSample(run.header)): string {
  return describeResult(run, rows) + markOfSeveralModels(run.ending);
}

function describeResult({ header, ending }: RunSummary, on: string | undefined): string {
  const { rows, accuracy, accuracyInterval, failed } = ending!.headline;
  if (header.subset === 'mistakes')
    return `${count(Math.round((accuracy ?? 0) * rows))} of ${count(rows, 'mistake')} now right`;
  const result = accuracyInterval
    ? `${percent(accuracy, 0)} (${interval(accuracyInterval, 0)})${on ? ` on ${on}` : ''}`
    : 'no result';
  return failed
    ? `${result}, ${count(failed)} failed: at most ${percent((accuracy ?? 0) + failed / rows, 0)}`
    : result;
}

/** Accounts for every row of the file. `lost` are planned rows that have no result. */
export function describeRows(
  counts: RowCounts,
  lost: [number, string][],
  ending: string,
  names: { rest?: string; training?: string } = {},
): string {
  const { read, filteredOut, tied, withoutGold, training, planned } = counts;
  const parts: [number, string][] = [
    [filteredOut, 'filtered out'],
    [tied, 'tied'],
    [withoutGold, 'without gold'],
    [training, names.training ?? 'kept for training'],
    [read - filteredOut - tied - withoutGold - training - planned, names.rest ?? 'left out by the limit'],
    ...lost,
  ];
  const others = parts.filter(([amount]) => amount > 0).map(([amount, what]) => `${count(amount)} ${what}`);
  return [`${count(read, 'row')} read`, ...others, ending].join(', ');
}

export function describeCounts({ counts, subset, ownData }: RunHeader, { rows, failed }: Figures): string {
  const lost: [number, string][] = [[counts.planned - rows, 'not reached']];
  const names = {
    rest: subset && { sample: 'outside the sample', mistakes: 'left aside' }[subset],
    training: ownData && 'left out because the classifier was fitted on them',
  };
  return describeRows(
    counts,
    lost,
    `${count(rows)} evaluated${failed ? `, of which ${count(failed)} failed` : ''}`,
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
  if (run.header.model.kind === 'column') return 'Predictions read from the file';
  if (run.header.model.kind === 'baseline') return 'Predictions of a baseline, which ignores the prompt';
  const speed =
    rowsPerSecond && computed >= 10
      ? ` at ${rowsPerSecond.toFixed(rowsPerSecond < 1 ? 2 : 1)} rows a second`
      : '';
  const usage = run.ending?.usage ? `. ${describeUsage(run.ending.usage)}` : '';
  return `${count(computed)} computed${speed}, ${count(cached)} from the cache${usage}`;
}
