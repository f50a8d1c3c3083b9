import type { JudgedRow } from '../runs/judge';
import { taskOf } from '../runs/run';
import { intervalOf } from '../statistics/interval';
import { significance } from '../statistics/paired';
import { pairedTest } from '../statistics/pairedTest';
import { valueOn } from '../statistics/statistic';
import { groupsIn } from '../tasks/measure';
import type { MetricChoice } from '../tasks/metricNames';
import type { Candidate, ChangeKind } from './move';
import type { TrialPlans } from './trialPlans';

// What a search reports. Every figure here is on rows that had no part in choosing the prompt that it is about.

/** A prompt that was the best for a while, with its results on rows that did not choose it. */
export interface Checked {
  plans: TrialPlans;
  checked: JudgedRow[];
}

export type Step = Checked & Omit<Candidate, 'text'>;

export interface Change {
  kind: ChangeKind;
  description: string;
  /** Of the metric, when it was added to the changes before it. All gains add up to `after` less `before`. */
  gain: number;
}

export interface Finding {
  metric: MetricChoice;
  /** How many rows the figures are on. */
  rows: number;
  /** Null where the metric is undefined on them. */
  before: number | null;
  /** Equal to `before` unless there are `changes`. */
  after: number | null;
  afterInterval: [number, number] | null;
  /** Of the best candidate against the user's prompt. Null if there was none. */
  pValue: number | null;
  /** Empty unless the best candidate is clearly better. */
  changes: Change[];
  /** What the best candidate got, if it is not offered. */
  rejected: number | null;
}

// Two candidates can be tested against the user's prompt, so each gets half of the chance of a false alarm.
const mostTests = 2;

export interface Trail {
  start: Checked;
  /** From the user's prompt to the best. */
  steps: Step[];
  /** The foreseen candidate on the checking rows, and both it and the user's prompt on all rows. */
  foreseen?: { step: Step; onAll: [start: Checked, step: Step] };
}

/**
 * The foreseen candidate has twice the rows to be clearly better on, and is the simpler. If it is better, the search's own
 * best must be clearly better still.
 */
export function offerAmong({ start, steps, foreseen }: Trail): { finding: Finding; offered?: Step } {
  const ofSearch = { finding: findingOf(start, steps), offered: steps.at(-1) };
  if (!foreseen) return ofSearch;
  const simple = { finding: findingOf(foreseen.onAll[0], [foreseen.onAll[1]]), offered: foreseen.step };
  if (ofSearch.offered === foreseen.step) return simple;
  if (!simple.finding.changes.length) return ofSearch;
  const isBetterStill = ofSearch.finding.changes.length && findingOf(foreseen.step, steps).changes.length;
  return isBetterStill ? ofSearch : simple;
}

function findingOf(start: Checked, steps: Step[]): Finding {
  const metric = taskOf(start.plans.checking.header).metric();
  const last = steps.at(-1);
  const isFair = fairRowsOf([start, ...steps]);
  const termsOf = ({ checked }: Checked, isKept = isFair) =>
    checked.filter((_, i) => isKept[i]).map((row) => metric.termsOf(row.gold, row));
  const groupsOf = (isKept: boolean[]) => groupsIn(start.checked.filter((_, i) => isKept[i]));
  const valueOf = (one: Checked) => valueOn(metric.statistic, termsOf(one));
  const testOn = (isKept: boolean[]) =>
    last && pairedTest(metric.statistic, termsOf(start, isKept), termsOf(last, isKept), groupsOf(isKept));

  // A server that failed while it was asked about the user's prompt must not make another look better.
  const isAnswered = isFair.map((fair, i) => fair && hasAnswer(start.checked[i]!));
  const tests = [testOn(isFair), testOn(isAnswered)];
  const isBetter = tests.every(
    (test) => test && test.difference > 0 && test.pValue < significance / mostTests,
  );
  const offered = isBetter ? last! : start;
  const after = valueOf(offered);
  return {
    metric: { name: metric.name, positive: metric.positive },
    rows: termsOf(start).length,
    before: valueOf(start),
    after,
    afterInterval: after === null ? null : intervalOf(metric.statistic, termsOf(offered), groupsOf(isFair)),
    pValue: tests[0]?.pValue ?? null,
    changes: isBetter
      ? changesIn(
          steps,
          [start, ...steps].map((one) => valueOf(one) ?? 0),
        )
      : [],
    rejected: last && !isBetter ? valueOf(last) : null,
  };
}

const hasAnswer = ({ outcome, isEmpty }: JudgedRow) => outcome !== 'failed' && !isEmpty;

/** A judged row that was shown as an example helped to choose, and so did its group. */
function fairRowsOf(all: Checked[]): boolean[] {
  const shown = new Set(all.flatMap(({ plans }) => plans.shownGroups));
  return all[0]!.checked.map(({ group }) => !shown.has(group));
}

/** One for each kind, in the order in which they were first made. `values` begins with the user's prompt's. */
export function changesIn(steps: Omit<Candidate, 'text'>[], values: number[]): Change[] {
  const changes = new Map<ChangeKind, Change>();
  steps.forEach(({ kind, description, replaces = kind }, i) => {
    const earlier = [...new Set([kind, replaces])].map((one) => changes.get(one)?.gain ?? 0);
    if (replaces !== kind) changes.delete(replaces);
    const gain = earlier.reduce((total, one) => total + one, values[i + 1]! - values[i]!);
    changes.set(kind, { kind, description, gain });
  });
  return [...changes.values()];
}
