import { messageOf } from '../diagnostics';
import { count, duration } from '../format';
import { computeFigures } from '../results/figures';
import { judgeRun } from '../results/outcome';
import type { Run, RunEnding } from '../results/run';
import { askerFor } from './ask';
import type { Plan } from './plan';
import type { RunWriter, Services, Work } from './ports';

export interface EvaluationOptions extends Work {
  useCache: boolean;
  /** Called with the same growing run whenever rows were added to it, and when it ends. */
  onProgress?: (run: Run) => void;
}

// Bounds the messages held and sent at once.
const batchSize = 1000;

/**
 * Evaluates a plan, storing rows as they are answered. If it is cancelled or fails, the stored run says so, and the
 * reason is thrown. A run is stored from its first row on, so a model that cannot be loaded leaves none behind.
 */
export async function evaluate(plan: Plan, services: Services, options: EvaluationOptions): Promise<Run> {
  const { signal, onActivity, onProgress } = options;
  const asker = await askerFor(plan, services, options, options.useCache);
  const header = {
    id: services.newRunId(),
    started: new Date().toISOString(),
    ...plan.header,
    model: asker.identity,
  };
  const run: Run = { header, rows: [] };
  const start = performance.now();
  const seconds = () => Math.max(0, (performance.now() - start) / 1000 - asker.loadingSeconds);
  const timeLeft = timeLeftEstimator();
  let writer: RunWriter | undefined;

  const end = (status: RunEnding['status'], reason?: string) => {
    const { rows, failed, accuracy, accuracyInterval, macroF1 } = computeFigures(
      header.labels,
      judgeRun(run),
    );
    run.ending = {
      status,
      reason,
      seconds: seconds(),
      headline: { rows, failed, accuracy, accuracyInterval, macroF1 },
    };
    writer?.close(run.ending);
    if (writer) onProgress?.(run);
  };

  try {
    for (let first = 0; first < plan.rows.length; first += batchSize) {
      signal.throwIfAborted();
      for await (const rows of asker.ask(plan.rows.slice(first, first + batchSize))) {
        if (rows.length === 0) continue;
        (writer ??= services.createRun(header)).append(rows);
        for (const row of rows) run.rows.push(row);
        const [done, total] = [run.rows.length, plan.rows.length];
        const left = rows[0]!.cached ? '' : timeLeft(done, total);
        onActivity({ title: `${count(done)} of ${count(total, 'row')}${left}`, share: done / total });
        onProgress?.(run);
      }
      // Cached rows never wait for anything, so this is when a cancel or a click gets its turn.
      await new Promise((resolve) => setTimeout(resolve));
    }
  } catch (error) {
    try {
      if (signal.aborted) end('cancelled');
      else end('failed', messageOf(error));
    } catch {
      // The store may be what failed. A run without an ending opens as unfinished, and the first error matters more.
    }
    throw error;
  }
  end('finished');
  return run;
}

/** Measures from the first computed rows on, since those also paid for the shared prompt. */
function timeLeftEstimator() {
  let first: { time: number; done: number } | undefined;
  return (done: number, total: number) => {
    first ??= { time: performance.now(), done };
    const elapsed = (performance.now() - first.time) / 1000;
    if (elapsed < 1 || done === total || done === first.done) return '';
    return `, ${duration((elapsed * (total - done)) / (done - first.done))} left`;
  };
}
