import type { PredictorServices } from '../predictors/services';
import type { RunHeader, RunSummary, RunWriter } from '../runs/run';

/** All that running a plan needs of the world. */
export interface Services extends PredictorServices {
  newRunId(): string;
  createRun(header: RunHeader): RunWriter;
  listRuns(): Promise<RunSummary[]>;
}
