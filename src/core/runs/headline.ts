import { applyFitted, fittedFor, judgeUnfitted } from './judge';
import { taskOf, type Run, type RunEnding, type RunSummary } from './run';

/** Raise it with any change to how answers are read or counted. Stored headlines are then worked out again. */
const rulesVersion = 3;

/** The part of a run's ending that follows from its rows. */
export function conclusionOf(run: Run): Pick<RunEnding, 'fitted' | 'headline' | 'rules'> {
  const { header } = run;
  const unfitted = run.rows.map(judgeUnfitted(header));
  const fitted = fittedFor(run, unfitted);
  const { rows, failed, accuracy, accuracyInterval, macroF1, metric } = taskOf(header).figuresOf(
    applyFitted(header, unfitted, fitted),
  );
  return {
    ...(!header.fitted && fitted && { fitted }),
    headline: { rows, failed, accuracy, accuracyInterval, macroF1, metric },
    rules: rulesVersion,
  };
}

export function hasOutdatedHeadline({ ending }: RunSummary): boolean {
  return ending !== undefined && ending.rules !== rulesVersion;
}
