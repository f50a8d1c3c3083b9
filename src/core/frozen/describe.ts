import { count } from '../format';
import { describeMeasured } from '../labelling/measured';
import { quoteAll } from '../names';
import type { Frozen } from './format';

/** Sentences for whoever has just frozen it. */
export function describeFrozen({ inputs, measured, examples, model }: Frozen, file: string): string[] {
  const texts =
    model.kind === 'baseline' && model.name === 'tfidf'
      ? model.training.length
      : (examples?.candidates.flat().length ?? 0);
  const lacksTest = measured.every(({ split }) => split === 'dev');
  return [
    `Wrote ${file}. It reads ${quoteAll(inputs)} of each row.`,
    describeMeasured(measured),
    lacksTest &&
      'A prompt that was tuned on the dev part scores too high on it. For a fair figure in the file, evaluate the test part, and freeze again.',
    texts > 0 &&
      `The file holds the text of ${count(texts, 'training row')}, so share it only as you would share those.`,
  ].filter((sentence) => sentence !== false);
}
