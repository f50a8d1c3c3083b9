import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { deserialize } from 'node:v8';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { InputError, inputError, type Diagnostic } from '../core/diagnostics';
import type { FileOptions } from './files';
import type { readerJobs } from './readerJobs';

type Jobs = typeof readerJobs;
export type JobName = keyof Jobs;
export type JobRequest<Name extends JobName> = Parameters<Jobs[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<Jobs[Name]>>;

export interface ReaderData<Name extends JobName = JobName> {
  job: Name;
  request: JobRequest<Name>;
  files?: Omit<FileOptions, 'tables'>;
}

/** Plans travel without their rows, which follow serialized in `parts`: taking in all at once would block the host. */
export type ReaderReply = { result: unknown; parts: Uint8Array[][] } | { diagnostics: Diagnostic[] };

export function plansIn(result: unknown): { rows: unknown[] }[] {
  return (result as { plans?: { rows: unknown[] }[] } | undefined)?.plans ?? [];
}

/** A thread for work that reads whole datasets. It does one job at a time, and keeps the tables that it has read. */
export class Reader {
  private worker: Worker | undefined;
  private readonly inTurn = pLimit(1);

  /** `script` is the bundle of `readerWorker.ts`. A job without a signal of its own is stopped after `patience` milliseconds. */
  constructor(
    private readonly script: string,
    private readonly patience?: number,
  ) {}

  /** If `signal` aborts, the thread ends. */
  do<Name extends JobName>(data: ReaderData<Name>, signal?: AbortSignal): Promise<JobResult<Name>> {
    return this.inTurn(() =>
      this.send(data, signal ?? (this.patience ? AbortSignal.timeout(this.patience) : undefined)),
    );
  }

  stop(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }

  private async send<Name extends JobName>(
    data: ReaderData<Name>,
    signal?: AbortSignal,
  ): Promise<JobResult<Name>> {
    this.worker ??= new Worker(this.script, { execArgv: [] });
    this.worker.postMessage(data);
    const [reply] = (await once(this.worker, 'message', { signal }).catch((error: unknown) => {
      this.stop();
      if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      throw inputError(
        undefined,
        'The dataset does not fit in the memory that the editor allows. Split it, or drop columns.',
      );
    })) as [ReaderReply];
    if ('diagnostics' in reply) throw new InputError(reply.diagnostics);
    for (const [i, { rows }] of plansIn(reply.result).entries()) {
      for (const part of reply.parts[i]!) {
        rows.push(...(deserialize(part) as unknown[]));
        await setImmediate(undefined, { signal });
      }
    }
    return reply.result as JobResult<Name>;
  }
}

/** One job, on a thread of its own. */
export function readInWorker<Name extends JobName>(
  script: string,
  data: ReaderData<Name>,
  signal?: AbortSignal,
): Promise<JobResult<Name>> {
  const reader = new Reader(script);
  return reader.do(data, signal).finally(() => reader.stop());
}
