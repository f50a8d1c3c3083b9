import { sum } from 'd3-array';
import type { ConfidenceReport } from '../core/analysis/confidence';
import type { LabelWords, WordCount } from '../core/analysis/words';
import { count, interval, noValue, percent, ratio } from '../core/format';
import { dollars } from '../core/runs/cost';
import {
  describeDeferred,
  describeGroups,
  describeInterval,
  describeMajority,
  describeOrder,
  describeSplit,
} from '../core/runs/describe';
import { absentLabels, describeAbsent } from '../core/runs/gaps';
import type { RunHeader } from '../core/runs/run';
import type { MetricName } from '../core/settings/schema';
import {
  byScore,
  companionIn,
  costColumn,
  describeEntryDeferred,
  describeReach,
  describeStanding,
  hasCosts,
  type RankingView,
} from '../core/studies/view';
import type { Figures } from '../core/tasks/figures';
import { metricTitle, metricValue } from '../core/tasks/metricNames';
import {
  columnName,
  confusedPairs,
  mostMatrixLabels,
  predictedColumns,
} from '../core/tasks/single/confusion';
import { table, type Block, type Table } from './document';
import { furtherFigures } from './furtherFigures';
import { fieldsTable, labelErrorsTable, valuesTable } from './taskTables';

// The tables that the terminal and the reports both print.

const shownPairs = 10;

export function headlineTable(header: RunHeader, figures: Figures): Table {
  const { settings, subset } = header;
  if (subset === 'mistakes')
    return table('Figures', ['Figure', 'Value', ''], 'lrl', [
      ['Now right', count(figures.right), `of ${count(figures.rows, 'earlier mistake')}`],
    ]);
  const { metric, accuracy, majority, unparsed, failed, rows } = figures;
  const on = [subset ? 'a sample' : [], describeSplit(header) ?? []].flat().join(' of ');
  const absent = describeAbsent(absentLabels(header, figures), figures);
  const isOther = (name: MetricName) => metric.name !== name;
  const [hasLabels, hasMatrix] = [figures.labels.length > 0, figures.confusion.length > 0];
  const positive = figures.labels.find(({ name }) => name === settings.positive);
  const lines = [
    [
      metricTitle(metric) + (on ? ` on ${on}` : ''),
      metricValue(metric, metric.value),
      [describeInterval(metric), describeGroups(header, figures), isOther('accuracy') && absent]
        .filter(Boolean)
        .join(', '),
    ],
    figures.deferred > 0 && [
      'Deferred',
      percent(figures.deferred / rows),
      describeDeferred(header, figures)!,
    ],
    describeOrder(header) !== '' && ['Order of labels', '', describeOrder(header)],
    isOther('accuracy') && ['Accuracy', percent(accuracy), ''],
    failed > 0 && ['Failed', percent(failed / rows), `${count(failed, 'row')}, counted as wrong`],
    failed > 0 && ['Accuracy at most', percent(figures.accuracyAtMost), 'if every failed row were right'],
    ...furtherFigures(figures).map(({ name, value, note }) => [name, value, note]),
    hasLabels && isOther('macroF1') && ['Macro F1', ratio(figures.macroF1), absent],
    positive && [
      `F1 of ${positive.name}`,
      ratio(positive.f1),
      `precision ${ratio(positive.precision)}, recall ${ratio(positive.recall)}`,
    ],
    hasMatrix && isOther('kappa') && ["Cohen's kappa", ratio(figures.kappa), ''],
    hasMatrix && isOther('mcc') && ['MCC', ratio(figures.mcc), ''],
    majority && [
      hasMatrix ? 'Majority label' : 'Commonest answer',
      percent(majority.share),
      `always answering ${describeMajority(metric, majority.label)}`,
    ],
    unparsed > 0 && [
      'Unparsed',
      percent(unparsed / rows),
      `${count(unparsed, 'row')}, counted as ${settings.answer.unparsed ?? 'wrong'}`,
    ],
  ];
  return table(
    'Figures',
    ['Figure', 'Value', ''],
    'lrl',
    lines.filter((line) => line instanceof Array),
  );
}

/** All tables that break the figures down, for any task. A matrix comes with the table that stands in for it. */
export function breakdownOf(
  figures: Figures,
  field?: string,
): (Table | Extract<Block, { kind: 'matrix' }>)[] {
  const { labels, confusion, labelErrors, values, fields } = figures;
  const named = (one: Table) => (field === undefined ? one : { ...one, title: `${field}: ${one.title}` });
  return [
    ...(labels.length ? [named(labelTable(figures))] : []),
    ...(confusion.length
      ? [{ kind: 'matrix' as const, figures, table: named(confusionTable(figures)) }]
      : []),
    ...(labelErrors?.length ? [named(labelErrorsTable(labelErrors))] : []),
    ...(values ? [named(valuesTable(values))] : []),
    ...(fields ? [fieldsTable(fields), ...fields.flatMap((one) => breakdownOf(one.figures, one.name))] : []),
  ];
}

function labelTable({ labels, averages }: Figures): Table {
  const lines = [
    ...labels,
    ...Object.entries(averages).map(([kind, average]) => ({
      ...average,
      name: `${kind} average`,
      support: sum(labels, (label) => label.support),
    })),
  ].map(({ name, precision, recall, f1, support }) => [
    name,
    ...[precision, recall, f1].map(ratio),
    count(support),
  ]);
  return table('By label', ['Label', 'Precision', 'Recall', 'F1', 'Support'], 'lr', lines);
}

/** The matrix, or with many labels its fullest cells. */
function confusionTable(figures: Figures): Table {
  if (figures.labels.length > mostMatrixLabels) return pairsTable(figures);
  const columns = predictedColumns(figures);
  const names = columns.map(({ predicted }) => columnName(figures, predicted));
  const rows = figures.confusion.map((counts, gold) => [
    names[gold]!,
    ...columns.map(({ column }) => count(counts[column]!)),
  ]);
  return table('Confusion matrix', ['Gold \\ predicted', ...names], 'lr', rows);
}

export function pairsTable(figures: Figures): Table {
  const rows = confusedPairs(figures)
    .slice(0, shownPairs)
    .map(({ gold, predicted, rows: amount, share }) => [
      gold,
      columnName(figures, predicted),
      count(amount),
      percent(share, 0),
    ]);
  return table('The most confused pairs', ['Gold', 'Predicted', 'Rows', 'Of that label'], 'llr', rows);
}

export function coverageTable({ cuts }: ConfidenceReport): Table {
  const rows = cuts.map((cut) => [
    String(cut.above),
    percent(cut.coverage),
    percent(cut.accuracy),
    interval(cut.interval),
  ]);
  return table(
    'Handling only confident rows',
    ['Confidence above', 'Rows handled', 'Accuracy', '95% interval'],
    'r',
    rows,
  );
}

export function wordsTable(labels: LabelWords[]): Table {
  const list = (words: WordCount[], counts: (word: WordCount) => string) =>
    words.map((one) => `${one.word} (${counts(one)})`).join(', ') || noValue;
  const rows = labels.map(({ label, mistakes, right, frequent, overRepresented }) => [
    label,
    count(mistakes),
    count(right),
    list(frequent, (word) => count(word.mistakes)),
    list(overRepresented, (word) => `${count(word.mistakes)} against ${count(word.right)}`),
  ]);
  const header = [
    'Gold',
    'Mistakes',
    'Right',
    'Most frequent in mistakes',
    'Over-represented, against right rows',
  ];
  return { ...table('Words', header, 'lrrl', rows), quotesRows: true };
}

export function rankingTable({ dataset, metric, columns, entries, hasSeeds }: RankingView): Table {
  const companion = companionIn({ metric, entries });
  const hasDeferred = entries.some(({ deferred }) => deferred);
  const sorted = byScore(entries);
  const hasFailed = entries.some(({ failed }) => failed > 0);
  const rows = sorted.map((entry) => [
    ...entry.cells,
    count(entry.rows),
    metricValue(metric, entry.score?.mean ?? null),
    describeReach(entry, metric),
    ...(hasCosts(entries) ? [dollars(entry.costPerThousandRows)] : []),
    ...(hasDeferred ? [describeEntryDeferred(entry, metric)] : []),
    ...(companion ? [metricValue(companion, entry[companion.name]?.mean ?? null)] : []),
    percent(entry.unparsed?.mean ?? null),
    ...(hasFailed ? [count(entry.failed)] : []),
    describeStanding(entry),
  ]);
  const figures = [
    'Rows',
    metricTitle(metric),
    hasSeeds ? 'Range or 95% interval' : '95% interval',
    ...(hasCosts(entries) ? [costColumn] : []),
    ...(hasDeferred ? ['Deferred'] : []),
    ...(companion ? [metricTitle(companion)] : []),
    'Unparsed',
    ...(hasFailed ? ['Failed'] : []),
  ];
  return {
    ...table(
      `${metricTitle(metric)} on ${dataset}`,
      [...columns, ...figures, 'Standing'],
      `${'l'.repeat(columns.length)}${'r'.repeat(figures.length)}l`,
      rows,
    ),
    strong: [...sorted.keys()].filter((i) => sorted[i]!.standing === 'best'),
  };
}
