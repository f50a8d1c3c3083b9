import { max } from 'd3-array';
import { sharesEnoughRows } from '../comparison/pairs';
import { joinedGroups } from '../parts/groups';
import type { RunOutcomes } from '../runs/outcome';
import { holm, significance } from '../statistics/paired';
import { pairedPValue } from '../statistics/pairedTest';
import { valueOn, type Terms } from '../statistics/statistic';
import type { Metric } from '../tasks/task';
import type { Entry } from './entry';
// Which lines of a ranking are clearly worse than its best.

/** By a row and its gold, what each of a line's runs adds to the metric. */
type ResultsByRow = Map<string, { terms: Terms[]; group: number; hasFailed: boolean }>;

export function resultsByRow(
  runs: RunOutcomes[],
  idsOf: (run: RunOutcomes) => string[],
  metric: Metric,
): ResultsByRow {
  const results: ResultsByRow = new Map();
  for (const run of runs) {
    const ids = idsOf(run);
    for (const [i, one] of run.outcomes.entries()) {
      const key = `${ids[i]!}\n${one.gold}`;
      const result =
        results.get(key) ?? results.set(key, { terms: [], group: one.group, hasFailed: false }).get(key)!;
      result.terms.push(metric.termsOf(one.gold, one));
      result.hasFailed ||= one.outcome === 'failed';
    }
  }
  return results;
}

/** Over the seeds. */
function meanTerms(all: Terms[]): Terms {
  return all.every((terms) => terms === all[0])
    ? all[0]!
    : all.flat().map(([sum, amount]) => [sum, amount / all.length]);
}

/** A paired test on the rows with these keys, which both lines have. */
function testAgainst(best: ResultsByRow, other: ResultsByRow, keys: string[], { statistic }: Metric) {
  const termsOf = (results: ResultsByRow) => keys.map((key) => meanTerms(results.get(key)!.terms));
  const groupsOf = (results: ResultsByRow) => keys.map((key) => results.get(key)!.group);
  const [ofBest, ofOther] = [termsOf(best), termsOf(other)];
  const groups = joinedGroups(groupsOf(best), groupsOf(other));
  return {
    pValue: (keys.length ? pairedPValue(statistic, ofBest, ofOther, groups) : null) ?? 1,
    isBehind: (valueOn(statistic, ofOther) ?? 0) < (valueOn(statistic, ofBest) ?? 0),
  };
}

/** Whether its range over seeds reaches the best's. A test covers the luck of the rows, and not that of the seeds. */
export function reaches(entry: Entry, best: Entry): boolean {
  return entry.score!.high >= best.score!.low;
}

/** Returns whether any entry is on other rows than the best. */
export function settleStandings(entries: Entry[], results: ResultsByRow[], metric: Metric): boolean {
  const scoreOf = ({ score, isUnranked }: Entry) => (isUnranked ? undefined : score?.mean);
  const highest = max(entries, scoreOf);
  if (highest === undefined) return false;
  const isHighest = (entry: Entry) => (scoreOf(entry) ?? -Infinity) >= highest - 1e-12;
  const place = entries.findIndex(isHighest);
  const [best, ofBest] = [entries[place]!, results[place]!];
  best.standing = 'best';
  let hasOtherRows = false;
  const tests = entries.flatMap((entry, i) => {
    if (entry === best || scoreOf(entry) === undefined) return [];
    const own = results[i]!;
    const shared = [...own.keys()].filter((key) => ofBest.has(key));
    hasOtherRows ||= shared.length < Math.max(own.size, ofBest.size);
    return sharesEnoughRows(shared.length, own.size, ofBest.size)
      ? { entry, own, shared, ...testAgainst(ofBest, own, shared, metric) }
      : [];
  });
  holm(tests.map(({ pValue }) => pValue)).forEach((pValue, i) => {
    const { entry, own, shared, isBehind } = tests[i]!;
    const isWorse = pValue < significance && isBehind && !reaches(entry, best);
    entry.pValue = pValue;
    entry.standing = isHighest(entry) ? 'best' : isWorse ? 'worse' : 'not clearly worse';
    const answered = shared.filter((key) => !own.get(key)!.hasFailed && !ofBest.get(key)!.hasFailed);
    if (entry.standing !== 'worse' || answered.length === shared.length) return;
    const withoutFailures = testAgainst(ofBest, own, answered, metric);
    entry.decidedByFailures = !withoutFailures.isBehind || withoutFailures.pValue >= significance;
  });
  return hasOtherRows;
}
