import { compareRuns, lastRunBefore } from '../core/comparison/compare';
import { describeDifference, describeVerdict, notesOn } from '../core/comparison/describe';
import { hasLines } from '../core/data/table';
import { textOf } from '../core/data/text';
import { count, interval, noValue, percent, ratio } from '../core/format';
import { cautionsFor } from '../core/results/cautions';
import {
  describeCounts,
  describeExamples,
  describeGeneration,
  describeModel,
  describeWork,
} from '../core/results/describe';
import { hasUnparsedColumn, unparsedName, type Figures } from '../core/results/figures';
import type { JudgedRow } from '../core/results/outcome';
import { firstRows, isMistake } from '../core/results/rowList';
import { statusOf, type Run, type RunHeader } from '../core/results/run';
import { describeCalibration, summarize } from '../core/results/summary';
import type { RunStore } from '../node/store/runStore';
import { alignColumns, shorten } from './columns';
import { showPath } from './terminal';

const mostMatrixLabels = 12;
const shownMistakes = 5;
const shownPairs = 10;

/** With the comparison to the last run before it, if the store has one. */
export async function reportWithChange(run: Run, store: RunStore): Promise<string> {
  const last = lastRunBefore(run.header, (await store.list()).runs);
  // A damaged earlier run must not cost this one its report.
  const other = last && (await store.read(last.header.id).catch(() => undefined));
  const comparison = other && compareRuns(other, run)?.comparison;
  if (!comparison) return report(run);
  const verdict = `${describeVerdict(comparison)}, against the last run. ${describeDifference(comparison)}`;
  const details = comparison.disagreed
    ? [...notesOn(comparison), `For the rows: assay compare ${other.header.id} ${run.header.id}`]
    : [];
  return report(run, [verdict, ...details].join('\n'));
}

export function report(run: Run, change = ''): string {
  const { header } = run;
  const { judged, figures, calibration } = summarize(run);
  const status = statusOf(run);
  const about = [
    `${header.prompt.name}, on ${showPath(header.settings.data.file)} (${header.reading.join(', ')})`,
    [describeModel(header.model), describeGeneration(header) ?? []].flat().join('. '),
    `${describeCounts(header, figures)}. ${describeWork(run)}.`,
    ...examples(run),
    ...(status === 'finished'
      ? []
      : [`This run is not complete (${status}): its figures are for the rows reached.`]),
  ];
  return [
    about.join('\n'),
    headline(header, figures),
    change,
    ...cautionsFor(header, figures, judged).map((caution) => `Note: ${caution}`),
    calibration && describeCalibration(calibration),
    labelTable(figures),
    figures.labels.length <= mostMatrixLabels ? matrix(figures) : confusedPairs(figures),
    mistakes(header, judged),
    `Run ${header.id}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function examples({ header, rows }: Run): string[] {
  const summary = describeExamples(header, rows);
  if (summary === undefined) return [];
  const lines = header.examples.map(({ line }) => line).join(', ');
  const noun = hasLines(header.settings.examples!.from.file) ? 'line' : 'row';
  return [
    lines
      ? `${summary}: ${noun}${header.examples.length > 1 ? 's' : ''} ${shorten(lines, 120)}.`
      : `${summary}.`,
  ];
}

function headline({ settings }: RunHeader, figures: Figures): string {
  const { accuracy, accuracyInterval, majority, unparsed, rows } = figures;
  const positive = figures.labels.find(({ name }) => name === settings.positive);
  const lines = [
    ['Accuracy', percent(accuracy), accuracyInterval ? `95% interval ${interval(accuracyInterval)}` : ''],
    ['Macro F1', ratio(figures.macroF1), ''],
    positive && [
      `F1 of ${shorten(positive.name, 30)}`,
      ratio(positive.f1),
      `precision ${ratio(positive.precision)}, recall ${ratio(positive.recall)}`,
    ],
    majority && [
      'Majority label',
      percent(majority.share),
      `always answering ${shorten(majority.label, 30)}`,
    ],
    unparsed > 0 && [
      'Unparsed',
      percent(unparsed / rows),
      `${count(unparsed, 'row')}, counted as ${shorten(settings.answer.unparsed ?? 'wrong', 30)}`,
    ],
  ];
  return alignColumns(
    lines.filter((line) => line instanceof Array),
    'lrl',
  );
}

function labelTable({ labels }: Figures): string {
  const rows = labels.map(({ name, precision, recall, f1, support }) => [
    shorten(name, 40),
    ...[precision, recall, f1].map(ratio),
    count(support),
  ]);
  return alignColumns([['Label', 'Precision', 'Recall', 'F1', 'Support'], ...rows], 'lr');
}

function predictedNames(figures: Figures): string[] {
  return [
    ...figures.labels.map(({ name }) => name),
    ...(hasUnparsedColumn(figures) ? [unparsedName(figures)] : []),
  ];
}

function matrix(figures: Figures): string {
  const names = predictedNames(figures).map((name) => shorten(name, 20));
  const rows = figures.confusion.map((counts, gold) => [
    names[gold]!,
    ...names.map((_, predicted) => (counts[predicted] ? count(counts[predicted]) : '·')),
  ]);
  return alignColumns([['Gold \\ predicted', ...names], ...rows], 'lr');
}

function confusedPairs(figures: Figures): string {
  const names = predictedNames(figures).map((name) => shorten(name, 40));
  const pairs = figures.confusion
    .flatMap((counts, gold) => counts.map((rows, predicted) => ({ gold, predicted, rows })))
    .filter(({ gold, predicted, rows }) => gold !== predicted && rows > 0)
    .sort((a, b) => b.rows - a.rows)
    .slice(0, shownPairs)
    .map(({ gold, predicted, rows }) => [names[gold]!, names[predicted]!, count(rows)]);
  return pairs.length ? alignColumns([['Most confused: gold', 'Predicted', 'Rows'], ...pairs], 'llr') : '';
}

function mistakes(header: RunHeader, judged: JudgedRow[]): string {
  const all = judged.filter(isMistake);
  if (all.length === 0) return '';
  const rows = firstRows(all, shownMistakes).map(({ row, gold, predicted, confidence }) => [
    `${showPath(header.settings.data.file)}:${row.line}`,
    `${shorten(gold, 20)} → ${predicted === null ? noValue : shorten(predicted, 20)}`,
    confidence === null ? '' : percent(confidence, 0),
    shorten(textOf(row, header.textColumns), 56),
  ]);
  const order = all[0]!.confidence === null ? '' : ', the most confident first';
  return `Mistakes (${rows.length} of ${count(all.length)}${order})\n${alignColumns(rows, 'llrl')}`;
}
