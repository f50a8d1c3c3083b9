import type { Row } from '../data/dataset';
import { count, duration } from '../format';
import type { Work } from '../work';
import type { Answered, OpenPredictor } from './predictor';

// Bounds the messages held and sent at once.
const batchSize = 1000;

/** Asks about all rows, and yields them as they are answered, with progress and the time left. */
export async function* answerAll<R extends Row>(
  predictor: OpenPredictor<R>,
  rows: R[],
  { signal, onActivity }: Work,
): AsyncGenerator<Answered<R>[]> {
  const timeLeft = timeLeftEstimator();
  let done = 0;
  const { rowsInRequest = 1 } = predictor;
  const step = rowsInRequest * Math.ceil(batchSize / rowsInRequest);
  for (let first = 0; first < rows.length; first += step) {
    signal.throwIfAborted();
    for await (const answered of predictor.ask(rows.slice(first, first + step))) {
      if (answered.length === 0) continue;
      yield answered;
      done += answered.length;
      const left = timeLeft(answered[0]!.cached ? 0 : answered.length, rows.length - done);
      onActivity({
        title: `${count(done)} of ${count(rows.length, 'row')}${left}`,
        share: done / rows.length,
        step: { code: 'rows', done, total: rows.length },
      });
    }
    // Cached rows never wait for anything, so this is when a cancel or a click gets its turn.
    await new Promise((resolve) => setTimeout(resolve));
  }
}

/** Measures from the first computed rows on, since those also paid for the shared prompt. */
export function timeLeftEstimator() {
  let start: number | undefined;
  let computed = 0;
  return (justComputed: number, remaining: number) => {
    if (start !== undefined) computed += justComputed;
    else if (justComputed) start = performance.now();
    const elapsed = (performance.now() - (start ?? Infinity)) / 1000;
    return elapsed < 1 || !remaining || !computed
      ? ''
      : `, ${duration((elapsed * remaining) / computed)} left`;
  };
}
