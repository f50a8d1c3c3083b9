import { whereIn } from '../data/table';
import { baseName, count, interval, percent } from '../format';
import { quote, quoteAll } from '../names';
import type { Figures } from './figures';
import type { JudgedRow } from './outcome';
import type { ModelIdentity, RowCounts, Run, RunEnding, RunHeader, RunRow } from './run';

// The words that the terminal and the editor both use for a run.

export function describeModel(model: ModelIdentity): string {
  return model.kind === 'column'
    ? `column ${quote(model.name)}`
    : `${model.name} (${model.weights}, ${model.device})`;
}

/** As in "73% (68–78)". */
export function describeHeadline({ accuracy, accuracyInterval, failed }: RunEnding['headline']): string {
  const result = accuracyInterval
    ? `${percent(accuracy, 0)} (${interval(accuracyInterval, 0)})`
    : 'no result';
  return failed ? `${result}, ${count(failed)} failed` : result;
}

/** Accounts for every row of the file. `lost` are planned rows that have no result. */
export function describeRows(counts: RowCounts, lost: [number, string][], ending: string): string {
  const { read, filteredOut, tied, withoutGold, training, planned } = counts;
  const parts: [number, string][] = [
    [filteredOut, 'filtered out'],
    [tied, 'tied'],
    [withoutGold, 'without gold'],
    [training, 'kept for training'],
    [read - filteredOut - tied - withoutGold - training - planned, 'left out by the limit'],
    ...lost,
  ];
  const others = parts.filter(([amount]) => amount > 0).map(([amount, what]) => `${count(amount)} ${what}`);
  return [`${count(read, 'row')} read`, ...others, ending].join(', ');
}

export function describeCounts({ counts }: RunHeader, { rows, failed }: Figures): string {
  const lost: [number, string][] = [
    [counts.planned - rows - failed, 'not reached'],
    [failed, 'failed'],
  ];
  return describeRows(counts, lost, `${count(rows)} evaluated`);
}

/** Undefined if the run had none. */
export function describeExamples(
  { settings: { examples, data }, examples: fixed }: RunHeader,
  rows: RunRow[],
): string | undefined {
  const amount = fixed.length || (rows[0]?.examples?.length ?? 0);
  if (!examples || amount === 0) return undefined;
  const isTraining = examples.from.file === data.file && data.split && examples.from.split;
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
  const speed = rowsPerSecond && computed >= 10 ? ` at ${rowsPerSecond.toFixed(1)} rows a second` : '';
  return `${count(computed)} computed${speed}, ${count(cached)} from the cache`;
}

const lowLabelMass = 0.5;

/** Reasons to read the figures with care. */
export function cautionsFor(
  { model, settings }: RunHeader,
  figures: Figures,
  judged: readonly JudgedRow[],
): string[] {
  const cautions: string[] = [];
  const failure = judged.find(({ outcome }) => outcome === 'failed')?.row;
  if (failure?.answer.kind === 'failed') {
    const rows = count(figures.failed, 'row');
    cautions.push(
      `The figures leave out ${rows} that failed, such as the one on ${whereIn(settings.data.file, failure.line)}. ${failure.answer.reason}`,
    );
  }
  const reluctant = judged.filter(({ labelMass }) => labelMass !== null && labelMass < lowLabelMass).length;
  const classes = model.kind === 'local' ? model.classes : undefined;
  if (classes && figures.unparsed) {
    cautions.push(
      `The classifier's labels are ${quoteAll(classes)}. A row whose likeliest one matches none of yours is unparsed.`,
    );
  }
  if (!classes && reluctant > figures.rows / 4) {
    cautions.push(
      `On ${count(reluctant)} of ${count(figures.rows, 'row')}, the model would rather have said something other than a label. ` +
        'The figures take its likeliest label, so free text from this prompt would do worse. Examples usually help.',
    );
  }
  const only = figures.labels.find(
    ({ predicted, support }) => predicted === figures.rows && support < predicted,
  );
  if (only && figures.rows >= 20) cautions.push(`Every row was given the same label, ${quote(only.name)}.`);
  if (model.kind === 'local' && model.exported) {
    cautions.push(
      "This model ran from its repository's own ONNX export, a row at a time. That is the slower path.",
    );
  }
  return cautions;
}
