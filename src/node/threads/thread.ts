import { Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import pLimit from 'p-limit';
import { duration } from '../../core/format';

export interface CallLimits {
  signal?: AbortSignal;
  /** In milliseconds, from when the thread has started and it is this call's turn. */
  timeLimit?: number;
}

interface Connection<Functions extends object> {
  worker: Worker;
  remote: BirpcReturn<Functions>;
  /** Ends the worker. The call that it was doing rejects with `reason`. */
  close(reason: Error): void;
}

/**
 * A worker thread that answers through `answerCalls`, one call at a time. It starts when it is first needed, and again
 * after it has ended. While idle, it does not keep the process alive.
 */
export class Thread<Functions extends object> {
  private connection: Connection<Functions> | undefined;
  private readonly inTurn = pLimit(1);

  constructor(private readonly script: string) {}

  /** Reaching a limit ends the thread, since nothing else can stop work that blocks it. */
  call<T>(
    ask: (remote: BirpcReturn<Functions>) => Promise<T>,
    { signal, timeLimit }: CallLimits = {},
  ): Promise<T> {
    return this.inTurn(async () => {
      signal?.throwIfAborted();
      const connection = (this.connection ??= this.connect());
      const abort = () => connection.close(signal!.reason as Error);
      let timer: NodeJS.Timeout | undefined;
      signal?.addEventListener('abort', abort);
      connection.worker.ref();
      try {
        if (timeLimit !== undefined) {
          await connection.remote.$callRaw({ method: 'hasStarted', args: [] });
          const message = `The work took longer than ${duration(timeLimit / 1000)}, and was stopped.`;
          timer = setTimeout(() => connection.close(new Error(message)), timeLimit);
        }
        return await ask(connection.remote);
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        connection.worker.unref();
      }
    });
  }

  stop(): void {
    this.connection?.close(new Error('The work was stopped.'));
  }

  private connect(): Connection<Functions> {
    const worker = new Worker(this.script, { execArgv: [] });
    const remote = createBirpc<Functions>(
      {},
      {
        post: (message) => worker.postMessage(message),
        on: (listener) => void worker.on('message', listener),
        timeout: -1,
      },
    );
    const close = (reason: Error) => {
      if (this.connection?.worker === worker) this.connection = undefined;
      void remote.$rejectPendingCalls(({ reject }) => reject(reason));
      remote.$close();
      void worker.terminate();
    };
    worker.on('error', close);
    return { worker, remote, close };
  }
}
