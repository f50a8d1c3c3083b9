import { count, interval, percent } from '../format';
import { quote, quoteAll } from '../names';
import type { Figures } from './figures';
import type { JudgedRow } from './outcome';
import type { ModelIdentity, Run, RunEnding, RunHeader, RunRow } from './run';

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

/** Accounts for every row of the file. */
export function describeCounts({ counts }: RunHeader, figures: Figures): string {
  const parts: [number, string][] = [
    [counts.withoutGold, 'without gold'],
    [counts.read - counts.withoutGold - counts.planned, 'left out by the limit'],
    [counts.planned - figures.rows - figures.failed, 'not reached'],
    [figures.failed, 'failed'],
  ];
  const others = parts.filter(([amount]) => amount > 0).map(([amount, what]) => `${count(amount)} ${what}`);
  return [`${count(counts.read, 'row')} read`, ...others, `${count(figures.rows)} evaluated`].join(', ');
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

export function rowText({ textColumns }: RunHeader, { cells }: RunRow): string {
  return textColumns.map((column) => cells[column]).join(' · ');
}

const lowLabelMass = 0.5;

/** Reasons to read the figures with care. */
export function cautionsFor({ model }: RunHeader, figures: Figures, judged: readonly JudgedRow[]): string[] {
  const cautions: string[] = [];
  const failure = judged.find(({ outcome }) => outcome === 'failed')?.row;
  if (failure?.answer.kind === 'failed') {
    const rows = count(figures.failed, 'row');
    cautions.push(
      `The figures leave out ${rows} that failed. Line ${failure.line}: ${failure.answer.reason}`,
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
