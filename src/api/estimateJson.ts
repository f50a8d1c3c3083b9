import { totalAmounts, totalCost, type Estimate } from '../core/runs/estimate';
import { notesOn } from '../core/runs/estimateWords';

// These fields are public. One that was released keeps its name and meaning.

export function estimateJson({ runs, failures }: Estimate) {
  return {
    dryRun: true,
    ...totalAmounts(runs),
    // A sum that left some requests out could be taken for the whole.
    cost: runs.every(({ cost }) => cost) ? totalCost(runs) : null,
    runs: runs.map((run) => ({
      name: run.name,
      model: run.model.name,
      url: run.server?.url ?? null,
      price: run.server?.price ?? null,
      ...totalAmounts([run]),
      cost: run.cost,
      measuredIn: [...new Set(Object.values(run.basis).flatMap((used) => used.map(({ runId }) => runId)))],
    })),
    failures,
    notes: notesOn(runs),
  };
}

export type EstimateJson = ReturnType<typeof estimateJson>;
