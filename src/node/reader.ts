import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { InputError, type Diagnostic } from '../core/diagnostics';
import type { locateRow } from '../core/evaluation/locate';
import type { planRuns, PromptInput } from '../core/evaluation/plan';
import type { DatasetSettings } from '../core/settings/schema';

export interface ReaderJobs {
  plan: { request: PromptInput; result: ReturnType<typeof planRuns> };
  locate: { request: { data: DatasetSettings; id: string }; result: ReturnType<typeof locateRow> };
}

export type ReaderJob = {
  [Kind in keyof ReaderJobs]: { kind: Kind } & ReaderJobs[Kind]['request'];
}[keyof ReaderJobs];

export interface ReaderData {
  job: ReaderJob;
  workingDirectory: string;
  unsaved: Map<string, string>;
}

export type ReaderReply = { result: unknown } | { diagnostics: Diagnostic[] };

/** Does work that reads whole datasets on a thread of its own. `script` is the bundle of `readerWorker.ts`. */
export async function readInWorker<Job extends ReaderJob>(
  script: string,
  data: ReaderData & { job: Job },
  signal?: AbortSignal,
): Promise<ReaderJobs[Job['kind']]['result']> {
  const worker = new Worker(script, { workerData: data, execArgv: [] });
  try {
    const [reply] = (await once(worker, 'message', { signal })) as [ReaderReply];
    if ('diagnostics' in reply) throw new InputError(reply.diagnostics);
    return reply.result as ReaderJobs[Job['kind']]['result'];
  } finally {
    void worker.terminate();
  }
}
