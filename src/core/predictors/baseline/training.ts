import { commonest } from '../../counting';
import type { BaselineRequest } from '../services';
import { tfidf } from './features';
import { marginOf, trainSvm } from './svm';

/** A label for each text. */
export function predictBaseline({ name, training, texts }: BaselineRequest): string[] {
  const golds = training.map(({ gold }) => gold);
  const [majority] = commonest(golds).sort() as [string];
  const predicted = texts.map(() => majority);
  if (name === 'majority') return predicted;

  const { size, featuresOf } = tfidf(training.map(({ text }) => text));
  const known = training.map(({ text }) => featuresOf(text));
  const asked = texts.map(featuresOf);
  const best = texts.map(() => -Infinity);
  // One label against the rest, and one at a time, so that memory does not grow with their number.
  for (const label of [...new Set(golds)].sort()) {
    const isLabel = golds.map((gold) => gold === label);
    const weights = trainSvm(known, (row) => isLabel[row]!, size);
    asked.forEach((features, i) => {
      const margin = marginOf(weights, features);
      if (margin > best[i]!) [best[i], predicted[i]] = [margin, label];
    });
  }
  return predicted;
}
