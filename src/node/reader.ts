import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { deserialize } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { InputError, inputError, type Diagnostic } from '../core/diagnostics';
import type { readerJobs } from './readerJobs';

type Jobs = typeof readerJobs;
export type JobName = keyof Jobs;
export type JobRequest<Name extends JobName> = Parameters<Jobs[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<Jobs[Name]>>;

export interface ReaderData<Name extends JobName = JobName> {
  job: Name;
  request: JobRequest<Name>;
  workingDirectory: string;
  unsaved: Map<string, string>;
}

/** Plans travel without their rows, which follow serialized in `parts`: taking in all at once would block the host. */
export type ReaderReply = { result: unknown; parts: Uint8Array[][] } | { diagnostics: Diagnostic[] };

export function plansIn(result: unknown): { rows: unknown[] }[] {
  return (result as { plans?: { rows: unknown[] }[] } | undefined)?.plans ?? [];
}

/** Does work that reads whole datasets on a thread of its own. `script` is the bundle of `readerWorker.ts`. */
export async function readInWorker<Name extends JobName>(
  script: string,
  data: ReaderData<Name>,
  signal?: AbortSignal,
): Promise<JobResult<Name>> {
  const worker = new Worker(script, { workerData: data, execArgv: [] });
  const [reply] = (await once(worker, 'message', { signal })
    .catch((error: unknown) => {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw inputError(
        undefined,
        'The dataset does not fit in the memory that the editor allows. Split it, or drop columns.',
      );
    })
    .finally(() => void worker.terminate())) as [ReaderReply];
  if ('diagnostics' in reply) throw new InputError(reply.diagnostics);
  for (const [i, { rows }] of plansIn(reply.result).entries()) {
    for (const part of reply.parts[i]!) {
      rows.push(...(deserialize(part) as unknown[]));
      await setImmediate(undefined, { signal });
    }
  }
  return reply.result as JobResult<Name>;
}
