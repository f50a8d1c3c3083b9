import { computeFigures } from '../tasks/single/figures';
import { judgeRun } from './outcome';
import type { Run, RunEnding, RunSummary } from './run';

/** Raise it with any change to how answers are read or counted. Stored headlines are then worked out again. */
const rulesVersion = 2;

export function headlineOf(run: Run): Pick<RunEnding, 'headline' | 'rules'> {
  const { rows, failed, accuracy, accuracyInterval, macroF1 } = computeFigures(
    run.header.labels,
    judgeRun(run),
  );
  return { headline: { rows, failed, accuracy, accuracyInterval, macroF1 }, rules: rulesVersion };
}

export function hasOutdatedHeadline({ ending }: RunSummary): boolean {
  return ending !== undefined && ending.rules !== rulesVersion;
}
