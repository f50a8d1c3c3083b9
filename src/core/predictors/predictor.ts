import type { LabelledRow, Row } from '../data/dataset';
import type { Answer, Usage } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import type { Message } from '../template/messages';
import type { Work } from '../work';

export interface Answered<R extends Row> {
  row: R;
  messages?: Message[];
  /** Those that the row was shown. */
  examples?: LabelledRow[];
  answer: Answer;
  cached: boolean;
}

/** Gets raw answers for rows. Reading them and counting come later. */
export interface Asker<R extends Row> {
  identity: ModelIdentity;
  showsExamples: boolean;
  /** Rows are best given in multiples of this. */
  rowsInRequest?: number;
  /** Yields rows as they are answered. */
  ask(rows: R[]): AsyncIterable<Answered<R>[]> | Iterable<Answered<R>[]>;
  costs: Costs;
}

export interface Costs {
  /** Time that went into loading, which is no part of a run's speed. */
  loadingSeconds: number;
  /** What a server reported for the replies that it gave. */
  usage?: Usage;
  /** Says why, if cached replies were used whose model may no longer be the server's. */
  uncheckedCache?: string;
}

export interface AskOptions extends Work {
  useCache: boolean;
}

/** Loads the model the first time that it is called, which is only when some answer is not cached. */
export function loadingOnce(
  model: { load(work: Work): Promise<void> },
  costs: Costs,
  work: Work,
): () => Promise<void> {
  let loading: Promise<void> | undefined;
  const load = async () => {
    const start = performance.now();
    await model.load(work);
    costs.loadingSeconds = (performance.now() - start) / 1000;
  };
  return () => (loading ??= load());
}

// How many prompts stand for a run, for the engine to find what they share.
export const typicalPromptCount = 32;
