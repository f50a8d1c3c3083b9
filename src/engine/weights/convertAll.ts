import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Conversion } from './conversion';

// Each worker holds one converted matrix, so their number bounds the memory of a build.
const mostWorkers = 16;

/** Fills the weights file, a matrix at a time on every core. */
export async function convertAll(
  conversions: Conversion[],
  options: { file: string; workerScript: string; onProgress: (share: number) => void },
): Promise<void> {
  const sizeOf = ({ matrix }: Conversion) => matrix.inputs * matrix.outputs;
  const total = conversions.reduce((sum, conversion) => sum + sizeOf(conversion), 0);
  const queue = conversions.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  const workers = Array.from(
    { length: Math.min(availableParallelism(), mostWorkers, queue.length) },
    () => new Worker(options.workerScript, { workerData: options.file, execArgv: [] }),
  );
  let done = 0;
  try {
    await Promise.all(
      workers.map(async (worker) => {
        for (let next = queue.pop(); next; next = queue.pop()) {
          worker.postMessage(next);
          await once(worker, 'message');
          options.onProgress((done += sizeOf(next)) / total);
        }
      }),
    );
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
