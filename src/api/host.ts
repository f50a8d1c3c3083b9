import type { Work } from '../core/work';
import type { EngineProcess } from '../node/engine/engineProcess';
import type { ServerAccess } from '../node/servers/access';
import type { JobRequest, JobResult } from './datasetJobs';
import type { PlanningJobName } from './planningJobs';

/** All that differs between the terminal and the editor. */
export interface Host {
  /** Does a job that reads whole datasets. The host chooses the thread, and whether unsaved edits count. */
  runDatasetJob<Name extends PlanningJobName>(
    name: Name,
    request: JobRequest<Name>,
    signal?: AbortSignal,
  ): Promise<JobResult<Name>>;
  /** The folder that keeps the runs and cached answers of this prompt or study. */
  storeOf(file: string): string;
  /** The folder that has the threads' bundles. */
  readonly bundleFolder: string;
  readonly engine: EngineProcess;
  /** Starts `job` when no other is using the engine, which holds one model at a time. */
  inEngineQueue<T>(work: Work, job: () => Promise<T>): Promise<T>;
  hubToken(): Promise<string | undefined>;
  /** Called once for each job, so that a host can let the user's answers stand for that long. */
  consent(): Consent;
}

/** What only the user can agree to: sending rows to a server, and downloading a model. */
export interface Consent {
  servers: ServerAccess;
  /** Called before a model's weights are fetched. It rejects if the user declines. */
  beforeDownload: (id: string, bytes: number) => Promise<void>;
}
