import { compareRuns, sharesEnoughRows, significance, type Comparison } from '../comparison/compare';
import { commonIds } from '../comparison/sameRows';
import { groupBy } from '../counting';
import { baseName } from '../format';
import { describeModel, describeVaried } from '../runs/describe';
import { datasetKey, describeDataset } from '../runs/listing';
import type { RunOutcomes } from '../runs/outcome';
import type { RunHeader } from '../runs/run';
import { notesOnServerModelsOf } from '../runs/serverModels';
import { holm, mcNemar } from '../statistics/paired';
import { computeFigures, type Figures } from '../tasks/single/figures';
import { isFailure } from './failures';

export interface Spread {
  mean: number;
  low: number;
  high: number;
}

export interface EntryRun {
  header: RunHeader;
  figures: Figures;
  /** As in "examples.seed 1". Empty if no seed is varied. */
  seed: string;
}

/** A line of a study's table: one run, or several that differ only in their seeds. */
export interface Entry {
  prompt: string | null;
  model: string;
  vary: Record<string, string>;
  runs: EntryRun[];
  accuracy: Spread | null;
  macroF1: Spread | null;
  unparsed: Spread | null;
  /** Null without a result, or without a row in common with the best. */
  standing: 'best' | 'not clearly worse' | 'worse' | null;
  /** Set if it is on fewer of the dataset's rows than another, where luck alone can give the highest figure. */
  isUnranked?: boolean;
  /** It is `worse`, and would not be on the rows that both it and the best have answers for. */
  decidedByFailures: boolean;
  /** Against the best, adjusted by Holm's method. */
  pValue: number | null;
}

/** The entries on one dataset, in the study's order. */
export interface Ranking {
  dataset: string;
  entries: Entry[];
  /** Some entry has a result for a row that the best lacks, or the reverse. */
  hasOtherRows: boolean;
  /** Of a study that was interrupted, how many runs are not here. */
  missingRuns: number;
  /** Says so if a server's name stood for several models, or a cache could not be checked. */
  serverNotes: string[];
  /** If there are just two runs, the second against the first. */
  comparison?: Comparison;
}

const isSeed = (key: string) => key.endsWith('.seed');

/** Ranks runs by accuracy, each dataset's by themselves. They need not be one study's. A study's failed runs are left out. */
export function rank(runs: readonly RunOutcomes[]): Ranking[] {
  const isOneStudy = runs.every(
    ({ header }) => header.study && header.study.id === runs[0]!.header.study!.id,
  );
  const datasetOf = ({ header }: RunOutcomes) => (isOneStudy ? header.study!.dataset : datasetKey(header));
  const missingRuns = isOneStudy
    ? Math.min(...runs.map(({ header }) => header.study!.runs)) - runs.length
    : 0;
  const ranked = runs.filter((run) => !isFailure(run));
  return [...groupBy(ranked, datasetOf)].map(([dataset, own]) => {
    const groups = [...groupBy(own, ({ header }) => entryKey(header)).values()];
    const entries = groups.map(entryOf);
    if (!isOneStudy) setAsideParts(entries);
    const comparison = own.length === 2 ? compareRuns(own[0]!, own[1]!).comparison : undefined;
    // A study's runs all read one version of a file. Other runs may give one id to two rows, or two ids to one.
    const common = isOneStudy ? undefined : commonIds(own.map(({ identities }) => identities));
    const idsOf = (run: RunOutcomes) => common?.[own.indexOf(run)] ?? run.outcomes.map(({ id }) => id);
    const hasOtherRows = settleStandings(
      entries,
      groups.map((group) => rightShares(group, idsOf)),
    );
    return {
      dataset: isOneStudy ? dataset : describeDataset(own[0]!.header),
      entries,
      hasOtherRows,
      missingRuns,
      serverNotes: notesOnServerModelsOf(own),
      comparison,
    };
  });
}

function settingsOf({ study }: RunHeader, seeds: boolean): [string, string][] {
  return Object.entries(study?.vary ?? {}).filter(([key]) => isSeed(key) === seeds);
}

function entryKey(header: RunHeader): string {
  const { id, study, model, settings } = header;
  if (settingsOf(header, true).length === 0) return id;
  return JSON.stringify([study!.id, study!.prompt, model, settings.model, settingsOf(header, false)]);
}

function entryOf(group: RunOutcomes[]): Entry {
  const runs = group.map(({ header, outcomes }) => ({
    header,
    figures: computeFigures(header.labels, outcomes),
    seed: describeVaried({ vary: Object.fromEntries(settingsOf(header, true)) }),
  }));
  const spread = (valueOf: (figures: Figures) => number | null): Spread | null => {
    const values = runs.flatMap(({ figures }) => valueOf(figures) ?? []);
    if (values.length < runs.length) return null;
    return {
      mean: values.reduce((sum, value) => sum + value) / values.length,
      low: Math.min(...values),
      high: Math.max(...values),
    };
  };
  const { header } = runs[0]!;
  return {
    prompt: header.study ? header.study.prompt : baseName(header.prompt.file),
    model: describeModel(header.model),
    vary: Object.fromEntries(settingsOf(header, false)),
    runs,
    accuracy: spread(({ accuracy }) => accuracy),
    macroF1: spread(({ macroF1 }) => macroF1),
    unparsed: spread(({ unparsed, rows }) => (rows ? unparsed / rows : null)),
    standing: null,
    decidedByFailures: false,
    pValue: null,
  };
}

/** A sample, a run under a limit or an unfinished one is ranked only with its like, and a run of mistakes never. */
function setAsideParts(entries: Entry[]): void {
  const fair = entries.map(({ runs }) => runs[0]!).filter(({ header }) => header.subset !== 'mistakes');
  const most = Math.max(...fair.map(({ figures }) => figures.rows));
  for (const entry of entries) {
    const { header, figures } = entry.runs[0]!;
    const isPart =
      header.subset === 'sample' ||
      header.settings.data.limit !== undefined ||
      figures.rows < header.counts.planned;
    entry.isUnranked = header.subset === 'mistakes' || (isPart && figures.rows < most);
  }
}

type RightShares = Map<string, { right: number; runs: number; hasFailed: boolean }>;

/** For each row and its gold, how many of the runs with it got it right. */
function rightShares(group: RunOutcomes[], idsOf: (run: RunOutcomes) => string[]): RightShares {
  const shares: RightShares = new Map();
  for (const run of group) {
    const ids = idsOf(run);
    for (const [i, { gold, outcome }] of run.outcomes.entries()) {
      const key = `${ids[i]!}\n${gold}`;
      const { right, runs, hasFailed } = shares.get(key) ?? { right: 0, runs: 0, hasFailed: false };
      shares.set(key, {
        right: right + Number(outcome === 'right'),
        runs: runs + 1,
        hasFailed: hasFailed || outcome === 'failed',
      });
    }
  }
  return shares;
}

/** Whether its range over seeds reaches the best's. A test covers the luck of the rows, and not that of the seeds. */
export function reaches(entry: Entry, best: Entry): boolean {
  return entry.accuracy!.high >= best.accuracy!.low;
}

/** Returns whether any entry is on other rows than the best. */
function settleStandings(entries: Entry[], shares: RightShares[]): boolean {
  const highest = Math.max(
    ...entries.map(({ accuracy, isUnranked }) => (isUnranked ? -1 : (accuracy?.mean ?? -1))),
  );
  const isHighest = ({ accuracy, isUnranked }: Entry) =>
    !isUnranked && accuracy !== null && accuracy.mean >= highest - 1e-12;
  const best = entries.findIndex(isHighest);
  if (best < 0) return false;
  entries[best]!.standing = 'best';

  let hasOtherRows = false;
  const tests = entries.flatMap((entry, i) => {
    if (i === best || !entry.accuracy || entry.isUnranked) return [];
    // A sign test over rows, which for one run on each side is McNemar's.
    const counts = { fixed: 0, broke: 0, shared: 0 };
    const answered = { fixed: 0, broke: 0 };
    for (const [key, own] of shares[i]!) {
      const other = shares[best]!.get(key);
      if (!other) continue;
      const lead = other.right * own.runs - own.right * other.runs;
      counts.shared++;
      if (lead === 0) continue;
      counts[lead > 0 ? 'fixed' : 'broke']++;
      if (!own.hasFailed && !other.hasFailed) answered[lead > 0 ? 'fixed' : 'broke']++;
    }
    hasOtherRows ||= counts.shared < Math.max(shares[i]!.size, shares[best]!.size);
    return sharesEnoughRows(counts.shared, shares[i]!.size, shares[best]!.size)
      ? { entry, pValue: mcNemar(counts), isBehind: counts.fixed > counts.broke, answered }
      : [];
  });
  holm(tests.map(({ pValue }) => pValue)).forEach((pValue, i) => {
    const { entry, isBehind, answered } = tests[i]!;
    entry.pValue = pValue;
    entry.standing = isHighest(entry)
      ? 'best'
      : pValue < significance && isBehind && !reaches(entry, entries[best]!)
        ? 'worse'
        : 'not clearly worse';
    entry.decidedByFailures =
      entry.standing === 'worse' && (answered.fixed <= answered.broke || mcNemar(answered) >= significance);
  });
  return hasOtherRows;
}
