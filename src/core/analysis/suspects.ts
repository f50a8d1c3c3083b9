import { sameRows } from '../comparison/sameRows';
import type { JudgedRow, Marked } from '../results/outcome';
import { isPrompted, type RunHeader, type RunSummary } from '../results/run';

// Rows whose gold label is worth a second look.

const suspectConfidence = 0.9;
const leastAgreeing = 3;
const mostOtherRuns = 5;

/** The latest finished runs on the same file that each asked something else, or another model. The newest come first in `runs`. */
export function otherOpinions<R extends RunSummary>(header: RunHeader, runs: readonly R[]): R[] {
  const opinionOf = ({ model, prompt, settings }: RunHeader) => {
    return JSON.stringify([model.name, isPrompted(model) && [prompt.fingerprint, settings.answer.generate]]);
  };
  const seen = new Set([opinionOf(header)]);
  const isNew = (other: RunHeader) => !seen.has(opinionOf(other)) && seen.add(opinionOf(other));
  return runs
    .filter(
      (run) =>
        run.ending?.status === 'finished' &&
        !run.header.part &&
        run.header.settings.data.file === header.settings.data.file,
    )
    .filter(
      ({ header: other }) =>
        !(other.model.kind === 'baseline' && other.model.name === 'majority') && isNew(other),
    )
    .slice(0, mostOtherRuns);
}

/** By row id, how many runs with this one give the row its label, where that is every run that has it, and three or more. */
export function agreeingRuns(run: Marked, others: readonly Marked[]): Map<string, number> {
  const judged = run.verdicts;
  const open = new Map(
    judged.flatMap(({ id, predicted, isUnread }) =>
      predicted === null || isUnread ? [] : [[id, { predicted, runs: 1 }]],
    ),
  );
  for (const { verdicts, identities } of others) {
    const places = sameRows(run.identities, identities);
    for (const [row, { predicted, outcome, isUnread }] of verdicts.entries()) {
      const id = judged[places[row]!]?.id ?? '';
      const own = open.get(id);
      if (!own || outcome === 'failed') continue;
      if (predicted === own.predicted && !isUnread) own.runs++;
      else open.delete(id);
    }
  }
  return new Map([...open].flatMap(([id, { runs }]) => (runs >= leastAgreeing ? [[id, runs]] : [])));
}

export function isSuspect({ id, outcome, confidence }: JudgedRow, agreeing?: Map<string, number>): boolean {
  return outcome === 'wrong' && ((confidence ?? 0) > suspectConfidence || agreeing?.has(id) === true);
}
