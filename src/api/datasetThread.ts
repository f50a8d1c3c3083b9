import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { deserialize } from 'node:v8';
import { InputError, inputError, type Diagnostic } from '../core/diagnostics';
import type { FileOptions } from '../node/files';
import { Thread, type CallLimits } from '../node/threads/thread';
import type { JobName, JobRequest, JobResult } from './datasetJobs';

export interface DatasetJob<Name extends JobName = JobName> {
  name: Name;
  request: JobRequest<Name>;
  files?: Omit<FileOptions, 'tables'>;
}

export interface DatasetWorker {
  /**
   * Plans come without their rows, which are serialized in `rowParts`: taking in all at once would block the editor.
   * An `InputError` comes as its diagnostics, since an error's fields do not cross between threads.
   */
  run: (
    job: DatasetJob,
  ) => Promise<{ result: unknown; rowParts: Uint8Array[][] } | { diagnostics: Diagnostic[] }>;
}

export function plansIn(result: unknown): { rows: unknown[] }[] {
  return (result as { plans?: { rows: unknown[] }[] } | undefined)?.plans ?? [];
}

/** Does dataset jobs one at a time, and keeps the tables that it has read until it ends. */
export class DatasetThread {
  private readonly thread: Thread<DatasetWorker>;

  constructor(bundleFolder: string) {
    this.thread = new Thread(path.join(bundleFolder, 'dataset-worker.js'));
  }

  async run<Name extends JobName>(job: DatasetJob<Name>, limits: CallLimits = {}): Promise<JobResult<Name>> {
    const reply = await this.thread
      .call((worker) => worker.run(job), limits)
      .catch((error: unknown) => {
        if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
        throw inputError(
          undefined,
          'The dataset does not fit in the memory that the editor allows. Split it, or drop columns.',
        );
      });
    if ('diagnostics' in reply) throw new InputError(reply.diagnostics);
    for (const [i, { rows }] of plansIn(reply.result).entries()) {
      for (const part of reply.rowParts[i]!) {
        rows.push(...(deserialize(part) as unknown[]));
        await setImmediate(undefined, { signal: limits.signal });
      }
    }
    return reply.result as JobResult<Name>;
  }

  stop(): void {
    this.thread.stop();
  }
}

/** One job, on a thread that ends with it and so gives its memory back. */
export function runOnNewThread<Name extends JobName>(
  bundleFolder: string,
  job: DatasetJob<Name>,
  signal?: AbortSignal,
): Promise<JobResult<Name>> {
  const thread = new DatasetThread(bundleFolder);
  return thread.run(job, { signal }).finally(() => thread.stop());
}
