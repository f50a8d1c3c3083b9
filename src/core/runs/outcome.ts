import type { Judgement } from '../tasks/task';
import { judgeRun, type JudgedRow } from './judge';
import type { Run, RunSummary } from './run';
import { identitiesOf, type RowIdentities } from './sameRows';

export type RowOutcome = Judgement & { id: string };

/** All that comparing needs of a run. */
export interface RunOutcomes<V extends RowOutcome = RowOutcome> extends RunSummary {
  outcomes: V[];
  /** In the order of `outcomes`. */
  identities: RowIdentities;
}

export function outcomesOf(run: Run, outcomes = judgeRun(run)): RunOutcomes<JudgedRow> {
  const { header, ending } = run;
  let identities: RowIdentities | undefined;
  return {
    header,
    ending,
    outcomes,
    // Many runs are never compared.
    get identities() {
      return (identities ??= identitiesOf(
        header,
        outcomes.map(({ row }) => row),
      ));
    },
  };
}

/** Without the rows' texts and answers, for a thread to send or a study to keep. */
export function outcomesOnly(run: Run): RunOutcomes {
  const outcomes = judgeRun(run).map(
    ({ id, gold, group, predicted, outcome, isUnread, isEmpty, isValidJson, guess }) => ({
      id,
      gold,
      group,
      predicted,
      outcome,
      isUnread,
      isEmpty,
      isValidJson,
      guess,
    }),
  );
  return { header: run.header, ending: run.ending, outcomes, identities: identitiesOf(run.header, run.rows) };
}
