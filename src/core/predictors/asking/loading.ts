import type { Work } from '../../work';
import type { Costs } from '../predictor';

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
    costs.loadingSeconds += (performance.now() - start) / 1000;
  };
  return () => (loading ??= load());
}

// How many prompts stand for a run, for the engine to find what they share.
export const typicalPromptCount = 32;
