import { commonest } from '../../counting';
import { taskFor } from '../../tasks/kinds/taskFor';
import type { BaselineRequest } from '../services';
import { tfidf } from './features';
import { marginOf, trainSvm } from './svm';

/** A prediction for each text. */
export function predictBaseline({ texts, ...request }: BaselineRequest): string[] {
  return trainBaseline(request, false)(texts);
}

/** Unless it `keepsWeights`, each option is trained when it is needed, so that memory does not grow with their number. */
export function trainBaseline(
  { name, shape, training }: Omit<BaselineRequest, 'texts'>,
  keepsWeights: boolean,
): (texts: string[]) => string[] {
  const [majority] = commonest(training.map(({ gold }) => gold)).sort() as [string];
  if (name === 'majority') return (texts) => texts.map(() => majority);

  const choices = taskFor(shape).choices()!;
  const { size, featuresOf } = tfidf(training.map(({ text }) => text));
  const known = training.map(({ text }) => featuresOf(text));
  const golds = training.map(({ gold }) => choices.picksIn(gold));
  /** One option against the rest. */
  function* svms() {
    for (const choice of choices.sizes.keys())
      for (const option of [...new Set(golds.map((own) => own[choice]!))].sort((a, b) => a - b))
        yield { choice, option, weights: trainSvm(known, (row) => golds[row]![choice] === option, size) };
  }
  const kept = keepsWeights ? [...svms()] : undefined;
  return (texts) => {
    const asked = texts.map(featuresOf);
    const picks = texts.map(() => choices.picksIn(majority));
    const best = choices.sizes.map(() => texts.map(() => -Infinity));
    for (const { choice, option, weights } of kept ?? svms())
      asked.forEach((features, i) => {
        const margin = marginOf(weights, features);
        if (margin > best[choice]![i]!) [best[choice]![i], picks[i]![choice]] = [margin, option];
      });
    return picks.map((own) => choices.valueOf(own));
  };
}
