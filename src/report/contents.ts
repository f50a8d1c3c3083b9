import { coverageChart, curveChart, rankingCharts, reliabilityChart, sweepChart } from '../charts/charts';
import { confidenceOf, describeCoverage } from '../core/analysis/confidence';
import { curveOf, labelsWithCurves } from '../core/analysis/curves';
import { evidenceOf } from '../core/analysis/evidence';
import { slicesOf } from '../core/analysis/slices';
import { wordsOfMistakes } from '../core/analysis/words';
import { compareRuns } from '../core/comparison/compare';
import { describeDifference, describeVerdict, notesOn, whyNoVerdict } from '../core/comparison/describe';
import { hasLines } from '../core/data/table';
import { textOf } from '../core/data/text';
import { baseName, count, noValue, percent } from '../core/format';
import { describeMistakeOrder, describeSample, describeVaried, markOfDeferred } from '../core/runs/describe';
import type { JudgedRow } from '../core/runs/judge';
import { describeDataset } from '../core/runs/listing';
import { outcomesOf, type RunOutcomes } from '../core/runs/outcome';
import type { Run, RunHeader } from '../core/runs/run';
import { summarize, type Summary } from '../core/runs/summary';
import { describeFailure, failuresAmong, isFailure } from '../core/studies/failures';
import { rank } from '../core/studies/ranking';
import { runNames } from '../core/studies/runNames';
import { viewRanking } from '../core/studies/view';
import { isMistake } from '../core/tasks/deferring';
import { columnName, mostMatrixLabels, predictionOf } from '../core/tasks/single/confusion';
import { shownValue } from '../core/tasks/values';
import { sortRows } from '../core/views/rowList';
import { outlineOf } from '../core/views/runView';
import { caution, paragraph, type Block, type ReportDocument, type Table } from './document';
import { sectionsOf } from './evidenceTables';
import { methodsOf } from './methods';
import { breakdownOf, coverageTable, headlineTable, pairsTable, rankingTable, wordsTable } from './tables';
import { whatWasRun } from './whatWasRun';

const shownMistakes = 100;
const shownWordLabels = 20;
const longestText = 500;

export interface ReportOptions {
  /** The columns to slice by. */
  by?: string[];
  /** Adds a paragraph and an appendix for each run. */
  methods?: boolean;
}

/** One run in full. Several are ranked, and each then has its figures. */
export async function reportOn(runs: Run[], { by, methods }: ReportOptions = {}): Promise<ReportDocument> {
  const summaries = runs.map((run) => summarize(run));
  const { header } = runs[0]!;
  if (runs.length === 1 && !isFailure(runs[0]!)) {
    const [run, summary] = [runs[0]!, summaries[0]!];
    const { text, template } = header.prompt;
    const prompt: Block[] = [
      { kind: 'code', title: 'The prompt', text },
      { kind: 'code', title: 'The template', text: template?.text ?? '' },
    ];
    return {
      title: titleOf(header),
      blocks: [
        ...figuresOf(run, summary, by),
        ...(await mistakesOf(header, summary)),
        whatWasRun(header),
        ...(methods ? methodsOf(run, summary) : prompt),
      ],
    };
  }
  const all = runs.map((run, i) => outcomesOf(run, summaries[i]!.judged));
  const isOneStudy = runs.every((run) => header.study && run.header.study?.id === header.study.id);
  const names = runNames(runs.map((run) => run.header));
  const each = runs.flatMap((run, i): Block[] =>
    isFailure(run)
      ? []
      : [
          { kind: 'heading', text: run.header.study ? names[i]! : titleOf(run.header) },
          ...figuresOf(run, summaries[i]!, by),
          whatWasRun(run.header),
          ...(methods ? methodsOf(run, summaries[i]!) : []),
        ],
  );
  const failures = failuresAmong(runs).map((failure) => caution(describeFailure(failure)));
  const isPair = all.length === 2 && failures.length === 0;
  return {
    title: isOneStudy ? header.study!.name : `${count(runs.length, 'run')} compared`,
    blocks: [...failures, ...rankingsOf(all), ...(isPair ? differenceOf(all[0]!, all[1]!) : []), ...each],
  };
}

function titleOf(header: RunHeader): string {
  const { prompt, model, study, listing } = header;
  if (!study) {
    const rows = [describeSample(header) ?? [], listing ? describeDataset(header) : []].flat().join(' of ');
    return rows ? `${prompt.name}, on ${rows}` : prompt.name;
  }
  return [study.prompt ?? [], baseName(model.name), describeVaried(study) || []].flat().join(', ');
}

function rankingsOf(runs: RunOutcomes[]): Block[] {
  return rank(runs)
    .map(viewRanking)
    .flatMap((view): Block[] => [
      paragraph(`On ${[view.dataset, ...view.common].join(', ')}. ${view.verdict}`),
      rankingTable(view),
      ...(view.cost ? [paragraph(view.cost)] : []),
      ...view.cautions.map(caution),
      {
        kind: 'charts',
        bars: rankingCharts(view),
        lines: view.sweeps.map((sweep) => sweepChart(sweep, view)),
      },
    ]);
}

function differenceOf(first: RunOutcomes, second: RunOutcomes): Block[] {
  const { comparison, pairs } = compareRuns(first, second);
  if (!comparison)
    return [paragraph(`No verdict. ${whyNoVerdict(pairs.length, first.header, second.header)}`)];
  const { fixed, broke, disagreed } = comparison;
  const changes = `They disagree on ${count(disagreed, 'row')}: the second fixed ${count(fixed)} and broke ${count(broke)}.`;
  const verdict = `The second run below against the first: ${describeVerdict(comparison).replace(/^./, (letter) => letter.toLowerCase())}.`;
  return [paragraph([verdict, describeDifference(comparison), changes, ...notesOn(comparison)].join(' '))];
}

function figuresOf(run: Run, summary: Summary, by?: string[]): Block[] {
  const {
    figures,
    model,
    generation,
    examples,
    accounts,
    status,
    cautions,
    thinLabels,
    dataset,
    id,
    started,
    overrides,
    tries,
    majorityUnbeaten,
    learning,
    thresholds,
    cost,
  } = outlineOf(run, summary);
  const about = [
    `${dataset}: ${accounts}`,
    model,
    generation,
    examples?.summary,
    cost,
    overrides.length > 0 && `With the flags ${overrides.join(', ')}`,
    `Run ${id}, ${started.slice(0, 10)}`,
  ];
  const unfinished =
    status === 'finished'
      ? []
      : [`This run is not complete (${status}): its figures are for the rows reached.`];
  return [
    paragraph(`${about.filter(Boolean).join('. ')}.`),
    headlineTable(run.header, figures),
    ...[majorityUnbeaten ?? [], tries ?? [], unfinished, cautions].flat().map(caution),
    ...(learning ? [paragraph([learning.summary, ...learning.advice].join(' '))] : []),
    ...(thresholds ? [paragraph(thresholds)] : []),
    ...breakdownOf(figures).flatMap((block, i) =>
      i === 0 && thinLabels ? [block, caution(thinLabels)] : block,
    ),
    ...sectionsOf(evidenceOf(run, summary, by), figures.metric).flatMap(({ table, notes }) => [
      table,
      paragraph(notes.join(' ')),
    ]),
  ];
}

async function mistakesOf(header: RunHeader, { judged, figures }: Summary): Promise<Block[]> {
  const confidence = confidenceOf(header, judged);
  const words = await wordsOfMistakes(judged, header);
  const lengths = slicesOf(header, judged, ['length'])[0]!.slices.map(({ name, figures: own }) => ({
    name,
    share: own.accuracy,
    reach: own.accuracyInterval,
    note: count(own.rows, 'row') + markOfDeferred(own.metric),
  }));
  const curves = labelsWithCurves(header, judged)
    .slice(0, mostMatrixLabels)
    .flatMap((label) => curveOf(header, judged, label) ?? []);
  const blocks: (Block | false | undefined)[] = [
    { kind: 'heading', text: 'Where it fails' },
    figures.labels.length > 2 && figures.labels.length <= mostMatrixLabels && pairsTable(figures),
    wordsTable(words.slice(0, shownWordLabels)),
    {
      kind: 'charts',
      bars: [{ title: 'Accuracy by the length of the text', bars: lengths, mark: figures.accuracy }],
    },
    confidence && paragraph(describeCoverage(confidence)),
    confidence && { kind: 'charts', lines: [reliabilityChart(confidence), coverageChart(confidence)] },
    confidence && coverageTable(confidence),
    curves.length > 0 && { kind: 'charts', lines: curves.map((curve) => curveChart(curve, figures)) },
    mistakesTable(header, judged.filter(isMistake)),
  ];
  return blocks.flatMap((block) =>
    !block || (block.kind === 'table' && block.rows.length === 0) ? [] : block,
  );
}

function mistakesTable(header: RunHeader, mistakes: JudgedRow[]): Table {
  const rows = sortRows(mistakes, 'mistakes', header)
    .slice(0, shownMistakes)
    .map((one) => {
      const { row, gold, confidence } = one;
      const text = textOf(row, header.textColumns);
      const shown =
        text.length > longestText ? `${[...text.slice(0, longestText)].slice(0, -1).join('')}…` : text;
      return [
        String(row.line),
        shownValue(header.task, gold),
        columnName(header, predictionOf(one)),
        confidence === null ? noValue : percent(confidence, 0),
        shown,
      ];
    });
  return {
    kind: 'table',
    title:
      rows.length < mistakes.length
        ? `Mistakes (${rows.length} of ${count(mistakes.length)}, ${describeMistakeOrder(header)})`
        : `Mistakes (${rows.length})`,
    header: [hasLines(header.settings.data.file) ? 'Line' : 'Row', 'Gold', 'Predicted', 'Confidence', 'Text'],
    alignment: 'rllrl',
    rows,
    quotesRows: true,
  };
}
