import { compareWithLastRun } from '../api/compare';
import { confidenceOf, describeCoverage } from '../core/analysis/confidence';
import { evidenceOf } from '../core/analysis/evidence';
import type { ChangeEffect } from '../core/analysis/stability';
import {
  changesBetween,
  describeDifference,
  describeVerdict,
  nameOfLast,
  notesOn,
  whyNoVerdict,
} from '../core/comparison/describe';
import { hasLines } from '../core/data/table';
import { textOf } from '../core/data/text';
import { count, noValue, percent } from '../core/format';
import { describeModel } from '../core/predictors/kinds/predictorFor';
import { cautionsFor, noteOnThinLabels } from '../core/runs/cautions';
import { describeCost } from '../core/runs/cost';
import {
  describeCounts,
  describeExamples,
  describeGeneration,
  describeMajorityUnbeaten,
  describeMistakeOrder,
  describeThresholds,
  describeTries,
  describeVaried,
  describeWork,
} from '../core/runs/describe';
import { changeTitles } from '../core/runs/further';
import type { JudgedRow } from '../core/runs/judge';
import { describeLearning } from '../core/runs/learning';
import { statusOf, type Run, type RunHeader } from '../core/runs/run';
import { notesOnServerModels } from '../core/runs/serverModels';
import { staleNote } from '../core/runs/staleness';
import { describeCalibration, summarize } from '../core/runs/summary';
import { isMistake } from '../core/tasks/deferring';
import { shownValue } from '../core/tasks/values';
import { sortRows } from '../core/views/rowList';
import { stalenessOf } from '../node/staleness';
import { alignColumns, alignTable, shorten } from '../report/columns';
import { sectionsOf } from '../report/evidenceTables';
import { breakdownOf, headlineTable } from '../report/tables';
import { showDataset, showPath, warn } from './terminal';

const shownMistakes = 5;
const shownFlips = 3;
const shownRaters = 10;

/** With the comparison to the last run before it, if the store has one. */
export async function reportWithChange(run: Run, store: string, by?: string[]): Promise<string> {
  const summary = summarize(run);
  const compared = await compareWithLastRun(run, store, summary.judged);
  if (!compared) return report(run, summary, { by });
  const { last: other, comparison, pairs } = compared;
  const changes = changesBetween(other.header, run.header);
  const lines = [
    comparison
      ? `${describeVerdict(comparison)}, against ${nameOfLast(other.header)}. ${describeDifference(comparison)}`
      : `No verdict against ${nameOfLast(other.header)}. ${whyNoVerdict(pairs.length, other.header, run.header)}`,
    ...(changes.length ? [`Changed: ${changes.join('; ')}.`] : []),
    ...(comparison?.disagreed
      ? [...notesOn(comparison), `For the rows: assay compare ${other.header.id} ${run.header.id}`]
      : []),
  ];
  return report(run, summary, { change: lines.join('\n'), by });
}

export async function noteStaleness(runs: Run[]): Promise<void> {
  const change = await stalenessOf(runs);
  if (change) warn(staleNote(change));
}

export function report(
  run: Run,
  { judged, figures, fitted, calibration } = summarize(run),
  { change, by }: { change?: string; by?: string[] } = {},
): string {
  const { header } = run;
  const [status, cost] = [statusOf(run), describeCost(run)];
  const about = [
    `${header.prompt.name}, on ${showDataset(header)} (${header.reading.join(', ')})`,
    [describeModel(header.model), describeGeneration(header), header.study && describeVaried(header.study)]
      .filter(Boolean)
      .join('. '),
    `${describeCounts(header, figures)}. ${describeWork(run)}.`,
    ...(cost ? [`${cost}.`] : []),
    ...examples(run),
    ...(!header.study && header.overrides.length
      ? [`With the flags ${header.overrides.join(', ')}, so it does not become the prompt's last run.`]
      : []),
    ...notesOnServerModels(run.ending),
    ...(status === 'finished'
      ? []
      : [
          `This run is not complete (${status}): its figures are for the rows reached. ${run.ending?.reason ?? ''}`.trim(),
        ]),
  ];
  const confidence = confidenceOf(header, judged);
  const learning = describeLearning(header);
  const evidence = evidenceOf(run, { judged, fitted }, by);
  return [
    about.join('\n'),
    [
      alignTable({ ...headlineTable(header, figures), header: [] }),
      describeMajorityUnbeaten(header, figures.metric),
      describeTries(header),
      describeThresholds(header, fitted),
    ]
      .filter(Boolean)
      .join('\n'),
    change,
    ...cautionsFor(header, figures, judged).map((caution) => `Note: ${caution}`),
    [confidence && describeCoverage(confidence), calibration && describeCalibration(calibration)]
      .filter(Boolean)
      .join('\n'),
    learning && [learning.summary, ...learning.advice].join('\n'),
    ...breakdownOf(figures).map((block, i) => {
      const table = block.kind === 'matrix' ? block.table : block;
      // Among fields, a table's own header does not say which it is about.
      return [figures.fields && i > 0 && table.title, alignTable(table), i === 0 && noteOnThinLabels(figures)]
        .filter(Boolean)
        .join('\n');
    }),
    ...sectionsOf(evidence, figures.metric, shownRaters).map(({ table, notes }) =>
      [table.title, alignTable(table), ...notes].join('\n'),
    ),
    ...(evidence.stability?.effects.map((effect) => flippedRows(header, judged, effect)) ?? []),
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

function mistakes(header: RunHeader, judged: JudgedRow[]): string {
  const all = judged.filter(isMistake);
  if (all.length === 0) return '';
  const shown = (value: string) => shorten(shownValue(header.task, value), header.fields ? 40 : 20);
  const rows = sortRows(all, 'mistakes', header, [0, shownMistakes]).map(
    ({ row, gold, predicted, confidence, outcome }) => [
      `${showPath(header.settings.data.file)}:${row.line}`,
      `${shown(gold)} → ${outcome === 'failed' ? outcome : predicted === null ? noValue : shown(predicted)}`,
      confidence === null ? '' : percent(confidence, 0),
      shorten(textOf(row, header.textColumns), 56),
    ],
  );
  const order = all[0]!.confidence === null && !header.task ? '' : `, ${describeMistakeOrder(header)}`;
  return `Mistakes (${rows.length} of ${count(all.length)}${order})\n${alignColumns(rows, 'llrl')}`;
}

function flippedRows(header: RunHeader, judged: JudgedRow[], { change, flips }: ChangeEffect): string {
  const shown = (value: string | null) =>
    value === null ? noValue : shorten(shownValue(header.task, value), 20);
  const flipped = judged.filter(({ id }) => flips.has(id));
  const rows = sortRows(flipped, 'surest', header, [0, shownFlips]).map(({ id, row, guess, predicted }) => [
    `${showPath(header.settings.data.file)}:${row.line}`,
    `${shown(guess ?? predicted)} → ${shown(flips.get(id)!.predicted)}`,
    shorten(flips.get(id)!.text ?? textOf(row, header.textColumns), 56),
  ]);
  return rows.length
    ? `${changeTitles[change]}: rows that flip (${rows.length} of ${count(flips.size)})\n${alignColumns(rows, 'l')}`
    : '';
}
