import { otherOpinions } from '../core/analysis/suspects';
import { compareRuns } from '../core/comparison/compare';
import { historyOf, lastRunBefore } from '../core/runs/history';
import type { JudgedRow } from '../core/runs/judge';
import { outcomesOf } from '../core/runs/outcome';
import type { Run, RunHeader, RunSummary } from '../core/runs/run';
import { RunStore } from '../node/store/runStore';
import { readRun, type RunAddress } from './storedRuns';

/** The second run against the first. */
export async function compareStoredRuns(addresses: [RunAddress, RunAddress]) {
  const [first, second] = [await readRun(addresses[0]), await readRun(addresses[1])];
  return { first, second, ...compareRuns(outcomesOf(first), outcomesOf(second)) };
}

/** Undefined if the run has none before it. `judged` saves judging its rows again. */
export async function compareWithLastRun(run: Run, store: string, judged?: JudgedRow[]) {
  const address = lastRunIn(store, (await new RunStore(store).list()).runs, run.header);
  // A damaged earlier run must not cost this one its report.
  const last = address && (await readRun(address).catch(() => undefined));
  return last && { last, ...compareRuns(outcomesOf(last), outcomesOf(run, judged)) };
}

/** The run that a finished one is compared with unless the user chooses another. `runs` are all of the store's. */
export function lastRunIn(store: string, runs: RunSummary[], header: RunHeader): RunAddress | undefined {
  const last = lastRunBefore(header, runs);
  return last && { store, runId: last.header.id };
}

/** The stored runs that a run is shown beside. It is compared with `chosen` while that is kept, or else with the last. */
export async function neighboursOf({ header, ending }: RunSummary, store: string, chosen?: RunAddress) {
  const { runs } = await new RunStore(store).list();
  const isFinished = ending?.status === 'finished';
  const last = isFinished ? lastRunIn(store, runs, header) : undefined;
  const against = chosen && new RunStore(chosen.store).has(chosen.runId) ? chosen : last;
  return {
    against,
    isAgainstLast: against?.runId === last?.runId,
    history: isFinished ? historyOf(header, runs) : [],
    opinions: otherOpinions(header, runs).map((run): RunAddress => ({ store, runId: run.header.id })),
  };
}
