import { describeP } from '../comparison/describe';
import { groupBy } from '../counting';
import { count, noValue, percent } from '../format';
import { aboutModel, predictorOf } from '../predictors/kinds/predictorFor';
import { describeSpending } from '../runs/cost';
import { describeSplit } from '../runs/describe';
import { companionOf, metricInterval, metricValue, type MetricChoice } from '../tasks/metricNames';
import type { Entry, EntryView, Spread } from './entry';
import type { Ranking } from './ranking';
import { cautionsOn, verdictOn } from './rankingWords';

// A ranking in the words that the page, the terminal and the reports all use.

/** The metric over the values of a varied number, with a line for each choice of everything else. */
export interface Sweep {
  key: string;
  lines: { name: string; points: ({ x: number } & Spread)[] }[];
}

export interface RankingView {
  dataset: string;
  metric: MetricChoice;
  /** What all entries have in common. */
  common: string[];
  columns: string[];
  entries: EntryView[];
  hasSeeds: boolean;
  verdict: string;
  /** What the runs cost, if any has a price. */
  cost?: string;
  cautions: string[];
  sweeps: Sweep[];
}

export function viewRanking({
  dataset,
  metric,
  entries,
  hasOtherRows,
  missingRuns,
  serverNotes,
  spending,
  comparison,
}: Ranking): RankingView {
  const keys = [...new Set(entries.flatMap(({ vary }) => Object.keys(vary)))];
  const hasParts = entries.some(({ runs }) => runs[0]!.header.subset);
  const varies = (values: string[]) => new Set(values).size > 1;
  const all: [string, string[]][] = [
    ['Prompt', entries.map(({ prompt }) => prompt?.replace(/\.prompty$/i, '') ?? noValue)],
    ['Model', modelNames(entries, keys)],
    ['Part', entries.map(({ runs }) => runs[0]!.header.subset ?? (hasParts ? 'all rows' : noValue))],
    ...keys.map((key): [string, string[]] => [key, entries.map(({ vary }) => vary[key] ?? noValue)]),
  ];
  // A baseline has no prompt, which is no reason to repeat the only one on every line.
  const telling = all.filter(([column, values]) =>
    varies(column === 'Prompt' ? values.filter((value) => value !== noValue) : values),
  );
  if (
    new Set(entries.map((_, i) => JSON.stringify(telling.map(([, values]) => values[i])))).size <
    entries.length
  )
    telling.push(['Run', entries.map(({ runs }) => runs[0]!.header.id.split('-').at(-1)!)]);
  const shown = telling.length ? telling : all.slice(0, 2);
  const phrase = ([column, values]: [string, string[]], i: number) =>
    values[i] === noValue
      ? []
      : keys.includes(column)
        ? `${column.split('.').at(-1)!} ${values[i]!}`
        : values[i]!;
  const nameOf = (i: number, without?: string) =>
    shown.flatMap((part) => (part[0] === without ? [] : phrase(part, i))).join(', ');

  const views = entries.map(
    ({ runs, score, accuracy, macroF1, unparsed, deferred, standing, pValue }, i): EntryView => {
      const { figures, header } = runs[0]!;
      return {
        cells: shown.map(([, values]) => values[i]!),
        name: nameOf(i),
        score,
        accuracy,
        macroF1,
        unparsed,
        deferred,
        standing,
        pValue,
        costPerThousandRows: entries[i]!.costPerThousandRows,
        isUnranked: entries[i]!.isUnranked,
        decidedByFailures: entries[i]!.decidedByFailures,
        reach: runs.length > 1 ? score && [score.low, score.high] : figures.metric.interval,
        rows: Math.min(...runs.map((run) => run.figures.rows)),
        failed: Math.max(...runs.map((run) => run.figures.failed)),
        runs: runs.map(({ header, seed, figures, costPerThousandRows }) => ({
          id: header.id,
          seed,
          figures,
          costPerThousandRows,
        })),
        canBeUsed: header.study !== undefined && header.study.prompt !== null,
      };
    },
  );
  const common = all
    .filter((part) => !shown.includes(part))
    .flatMap((part) =>
      part[0] === 'Model' && !varies(entries.map(({ model }) => model))
        ? entries[0]!.model
        : phrase(
            part,
            Math.max(
              0,
              part[1].findIndex((value) => value !== noValue),
            ),
          ),
    );
  return {
    dataset,
    metric,
    common: [...common, describeSplit(entries[0]!.runs[0]!.header) ?? []].flat(),
    columns: shown.map(([column]) => column),
    entries: views,
    hasSeeds: entries.some(({ runs }) => runs.length > 1),
    verdict:
      verdictOn(views, metric) +
      (comparison
        ? ` The two runs give the same label on ${count(comparison.rows - comparison.disagreed)} of ${count(comparison.rows, 'row')}.`
        : ''),
    cost: spending && describeSpending(spending),
    cautions: [
      ...serverNotes,
      ...(missingRuns > 0
        ? [`This leaves out ${count(missingRuns)} of the study's runs. Evaluate it again for all of them.`]
        : []),
      ...cautionsOn(views, entries, hasOtherRows),
    ],
    sweeps: keys.flatMap((key) => sweepOf(key, entries, (i) => nameOf(i, key))),
  };
}

/** As short as still tells the models apart. */
function modelNames(entries: Entry[], keys: string[]): string[] {
  const models = entries.map(({ runs }) => runs[0]!.header.model);
  const short = models.map((model) => aboutModel(model).shortName);
  const isExplained = keys.some((key) => key.startsWith('model.'));
  return short.map((name, i) => {
    const isAmbiguous =
      !predictorOf(models[i]!).learns &&
      entries.some(({ model }, j) => short[j] === name && model !== entries[i]!.model);
    return isAmbiguous && !isExplained ? entries[i]!.model : name;
  });
}

function sweepOf(key: string, entries: Entry[], lineOf: (index: number) => string): Sweep[] {
  const indices = [...entries.keys()].filter((i) => key in entries[i]!.vary && entries[i]!.score);
  if (!indices.every((i) => /^\d*\.?\d+$/.test(entries[i]!.vary[key]!))) return [];
  const lines = [...groupBy(indices, lineOf)].map(([name, own]) => ({
    name,
    points: own
      .map((i) => ({ x: Number(entries[i]!.vary[key]), ...entries[i]!.score! }))
      .sort((a, b) => a.x - b.x),
  }));
  return lines.some(({ points }) => points.length > 1) ? [{ key, lines }] : [];
}

export function describeReach({ reach, runs }: EntryView, metric: MetricChoice): string {
  if (!reach) return '';
  return metricInterval(metric, reach) + (runs.length > 1 ? `, ${runs.length} seeds` : '');
}

/** As in "23.0%, and 91.2% on the rest". */
export function describeEntryDeferred({ deferred }: EntryView, metric: MetricChoice): string {
  return deferred
    ? `${percent(deferred.share)}, and ${metricValue(metric, deferred.score)} on the rest`
    : percent(0);
}

/** The figure beside the metric, unless the task has none. */
export function companionIn({ metric, entries }: Pick<RankingView, 'metric' | 'entries'>) {
  return entries.some(({ runs }) => runs[0]!.figures.labels.length) || metric.name !== 'accuracy'
    ? companionOf(metric)
    : undefined;
}

export const costColumn = 'Cost of 1,000 rows';

export function hasCosts(entries: EntryView[]): boolean {
  return entries.some(({ costPerThousandRows }) => costPerThousandRows !== null);
}

export function standingInWords({ standing, decidedByFailures }: EntryView): string {
  return decidedByFailures ? 'worse only because rows failed' : (standing ?? 'not comparable');
}

export function describeStanding(entry: EntryView): string {
  const { standing, pValue, isUnranked } = entry;
  if (isUnranked) return 'not ranked: only some rows';
  return standingInWords(entry) + (standing === null || standing === 'best' ? '' : `, ${describeP(pValue!)}`);
}

/** The highest first, and those that are not ranked last. */
export function byScore(entries: EntryView[]): EntryView[] {
  const keyOf = ({ score, isUnranked }: EntryView) => (score?.mean ?? -2) - (isUnranked ? 4 : 0);
  return entries.toSorted((a, b) => keyOf(b) - keyOf(a));
}
