import { commonest } from '../../counting';
import { taskFor } from '../../tasks/kinds/taskFor';
import type { BaselineRequest } from '../services';
import { tfidf } from './features';
import { marginOf, trainSvm } from './svm';

/** A prediction for each text. */
export function predictBaseline({ name, shape, training, texts }: BaselineRequest): string[] {
  const [majority] = commonest(training.map(({ gold }) => gold)).sort() as [string];
  if (name === 'majority') return texts.map(() => majority);

  const choices = taskFor(shape).choices()!;
  const { size, featuresOf } = tfidf(training.map(({ text }) => text));
  const known = training.map(({ text }) => featuresOf(text));
  const asked = texts.map(featuresOf);
  const golds = training.map(({ gold }) => choices.picksIn(gold));
  const picks = texts.map(() => choices.picksIn(majority));
  for (const choice of choices.sizes.keys()) {
    const best = texts.map(() => -Infinity);
    // One option against the rest, and one at a time, so that memory does not grow with their number.
    for (const option of [...new Set(golds.map((own) => own[choice]!))].sort((a, b) => a - b)) {
      const weights = trainSvm(known, (row) => golds[row]![choice] === option, size);
      asked.forEach((features, i) => {
        const margin = marginOf(weights, features);
        if (margin > best[i]!) [best[i], picks[i]![choice]] = [margin, option];
      });
    }
  }
  return picks.map((own) => choices.valueOf(own));
}
