import { InputError } from '../core/diagnostics';
import { outcomesOnly, type RunOutcomes } from '../core/runs/outcome';
import type { Run } from '../core/runs/run';
import { RunStore } from '../node/store/runStore';

export interface RunAddress {
  store: string;
  runId: string;
}

export function readRun({ store, runId }: RunAddress): Promise<Run> {
  return new RunStore(store).read(runId);
}

/** A run that is damaged or gone is undefined. */
export async function readOutcomes(runs: RunAddress[]): Promise<(RunOutcomes | undefined)[]> {
  const all = [];
  for (const address of runs) {
    const run = await readRun(address).catch((thrown: unknown) => {
      if (!(thrown instanceof InputError)) throw thrown;
    });
    all.push(run ? outcomesOnly(run) : undefined);
  }
  return all;
}
