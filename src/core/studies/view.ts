import { significance } from '../comparison/compare';
import { describeP } from '../comparison/describe';
import { groupBy } from '../counting';
import { baseName, count, interval, noValue, percent } from '../format';
import { onlyPrediction } from '../runs/cautions';
import type { Figures } from '../tasks/single/figures';
import { reaches, type Entry, type Ranking, type Spread } from './ranking';

// A ranking in the words that the page, the terminal and the reports all use.

export interface RunView {
  id: string;
  /** As in "examples.seed 1". Empty if no seed is varied. */
  seed: string;
  figures: Figures;
}

export interface EntryView extends Pick<
  Entry,
  'accuracy' | 'macroF1' | 'unparsed' | 'standing' | 'pValue' | 'isUnranked' | 'decidedByFailures'
> {
  /** What tells it from the other entries, for each of the ranking's `columns`. */
  cells: string[];
  name: string;
  /** Accuracy's 95% interval for one run, and its range for several seeds. */
  reach: [number, number] | null;
  rows: number;
  failed: number;
  runs: RunView[];
  canBeUsed: boolean;
}

/** Accuracy over the values of a varied number, with a line for each choice of everything else. */
export interface Sweep {
  key: string;
  lines: { name: string; points: ({ x: number } & Spread)[] }[];
}

export interface RankingView {
  dataset: string;
  /** What all entries have in common. */
  common: string[];
  columns: string[];
  entries: EntryView[];
  hasSeeds: boolean;
  verdict: string;
  cautions: string[];
  sweeps: Sweep[];
}

export function viewRanking({
  dataset,
  entries,
  hasOtherRows,
  missingRuns,
  serverNotes,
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

  const views = entries.map(({ runs, accuracy, macroF1, unparsed, standing, pValue }, i): EntryView => {
    const { figures, header } = runs[0]!;
    return {
      cells: shown.map(([, values]) => values[i]!),
      name: nameOf(i),
      accuracy,
      macroF1,
      unparsed,
      standing,
      pValue,
      isUnranked: entries[i]!.isUnranked,
      decidedByFailures: entries[i]!.decidedByFailures,
      reach: runs.length > 1 ? accuracy && [accuracy.low, accuracy.high] : figures.accuracyInterval,
      rows: Math.min(...runs.map((run) => run.figures.rows)),
      failed: Math.max(...runs.map((run) => run.figures.failed)),
      runs: runs.map((run) => ({ id: run.header.id, seed: run.seed, figures: run.figures })),
      canBeUsed: header.study !== undefined && header.study.prompt !== null,
    };
  });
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
    common,
    columns: shown.map(([column]) => column),
    entries: views,
    hasSeeds: entries.some(({ runs }) => runs.length > 1),
    verdict:
      verdictOn(views) +
      (comparison
        ? ` The two runs give the same label on ${count(comparison.rows - comparison.disagreed)} of ${count(comparison.rows, 'row')}.`
        : ''),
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
  const short = models.map(({ kind, name }) =>
    kind === 'baseline' ? `${name} baseline` : kind === 'column' ? `column ${name}` : baseName(name),
  );
  const isExplained = keys.some((key) => key.startsWith('model.'));
  return short.map((name, i) => {
    const isAmbiguous =
      models[i]!.kind !== 'baseline' &&
      entries.some(({ model }, j) => short[j] === name && model !== entries[i]!.model);
    return isAmbiguous && !isExplained ? entries[i]!.model : name;
  });
}

function sweepOf(key: string, entries: Entry[], lineOf: (index: number) => string): Sweep[] {
  const indices = [...entries.keys()].filter((i) => key in entries[i]!.vary && entries[i]!.accuracy);
  if (!indices.every((i) => /^\d*\.?\d+$/.test(entries[i]!.vary[key]!))) return [];
  const lines = [...groupBy(indices, lineOf)].map(([name, own]) => ({
    name,
    points: own
      .map((i) => ({ x: Number(entries[i]!.vary[key]), ...entries[i]!.accuracy! }))
      .sort((a, b) => a.x - b.x),
  }));
  return lines.some(({ points }) => points.length > 1) ? [{ key, lines }] : [];
}

function verdictOn(entries: EntryView[]): string {
  const having = (standing: Entry['standing']) => entries.filter((entry) => entry.standing === standing);
  const [best, ...tied] = having('best');
  if (!best)
    return entries.some(({ isUnranked }) => isUnranked) ? 'No run can be ranked.' : 'No run has a result.';
  if (entries.length === 1) return `${best.name}: ${percent(best.accuracy!.mean)}.`;
  const [close, worse] = [having('not clearly worse').length, having('worse').length];
  const are = (amount: number) => `${count(amount)} ${amount === 1 ? 'is' : 'are'}`;
  const others = [
    ...(close ? [`${are(close)} not clearly worse`] : []),
    ...(worse ? [`${are(worse)} clearly worse`] : []),
  ];
  const sharers = tied.length > 2 ? [`${count(tied.length)} more`] : tied.map(({ name }) => name);
  const rest = entries.length - 1 - tied.length;
  const highest = `${tied.length ? 'Joint highest' : 'Highest'}: ${[best.name, ...sharers].join(' and ')}, at ${percent(best.accuracy!.mean)}.`;
  if (rest > 0 && close + worse === rest && close * worse === 0) {
    const subject = rest === 1 ? 'The other is' : close ? 'None of the others is' : 'All the others are';
    return `${highest} ${subject} ${close && rest === 1 ? 'not ' : ''}clearly worse.`;
  }
  return others.length ? `${highest} Of the others, ${others.join(' and ')}.` : highest;
}

function cautionsOn(views: EntryView[], entries: Entry[], hasOtherRows: boolean): string[] {
  const failing = views.filter(({ failed }) => failed > 0).length;
  const partial = entries
    .flatMap(({ runs }) => runs)
    .filter(({ header, figures }) => figures.rows < header.counts.planned);
  const all = entries.flatMap(({ runs }) => runs);
  const constant = all.filter(
    ({ header, figures }) => header.model.kind !== 'baseline' && onlyPrediction(figures) !== undefined,
  ).length;
  const best = entries.find(({ standing }) => standing === 'best');
  const isSavedBySeeds = (entry: Entry) =>
    entry.standing === 'not clearly worse' && entry.pValue! < significance && reaches(entry, best!);
  return [
    ...(entries.some(isSavedBySeeds)
      ? [
          "A p-value covers the luck of the rows, and not that of the seeds. So a line whose range reaches the best's is not called worse, however small its p.",
        ]
      : []),
    ...(constant
      ? [
          `${count(constant)} of ${count(all.length, 'run')} gave every row the same label, which tells nothing apart. With a local model, try scores and answer.calibrate: batch.`,
        ]
      : []),
    ...(views.length > 2
      ? [
          `The best of ${count(views.length)} on one test set is flattered: part of its lead is luck. Confirm it on rows that played no part in choosing it.`,
        ]
      : []),
    ...(hasOtherRows
      ? [
          'The runs are not all on the same rows with the same gold. Each figure is on its own rows, and each test on those shared with the best.',
        ]
      : []),
    ...(failing
      ? [
          `Rows failed in ${count(failing)} of these, and count as mistakes. Evaluate again to ask about them once more.`,
        ]
      : []),
    ...(partial.length
      ? [
          `${count(partial.length, 'run')} did not finish, and ${partial.length > 1 ? 'their' : 'its'} figures are for the rows reached.`,
        ]
      : []),
  ];
}

export function describeReach({ reach, runs }: EntryView): string {
  if (!reach) return '';
  return runs.length > 1 ? `${interval(reach)}, ${runs.length} seeds` : interval(reach);
}

export function standingInWords({ standing, decidedByFailures }: EntryView): string {
  return decidedByFailures ? 'worse only because rows failed' : (standing ?? 'not comparable');
}

export function describeStanding(entry: EntryView): string {
  const { standing, pValue, isUnranked } = entry;
  if (isUnranked) return 'not ranked: only some rows';
  return standingInWords(entry) + (standing === null || standing === 'best' ? '' : `, ${describeP(pValue!)}`);
}

export function byAccuracy(entries: EntryView[]): EntryView[] {
  const keyOf = ({ accuracy, isUnranked }: EntryView) => (accuracy?.mean ?? -1) - (isUnranked ? 2 : 0);
  return entries.toSorted((a, b) => keyOf(b) - keyOf(a));
}
