import { count, percent } from '../format';
import type { Learning } from '../predictors/predictor';
import type { FeatureName } from '../readout/readout';
import type { RunHeader } from './run';

// What a run says of its readout.

const featureNames: Record<FeatureName, string> = {
  states: "the model's hidden states",
  embedding: "the text's embedding",
  words: "the model's own answer",
};

// A gain from doubling the rows that is worth labelling for.
const leastGain = 0.02;
const leastRowsToLevelOff = 100;
// What the cheaper readout may be behind by, and still be as good.
const mostShortfall = 0.01;
// On fewer rows, two accuracies say too little to advise by.
const leastRowsToAdvise = 30;

export interface LearningView {
  summary: string;
  advice: string[];
  curve: Learning['curve'];
}

/** Undefined if nothing was learned. */
export function describeLearning({
  learning,
  model,
}: Pick<RunHeader, 'learning' | 'model'>): LearningView | undefined {
  if (!learning) return undefined;
  const { source, uses, curve, checkedRows, embeddingAccuracy } = learning;
  const [half, all] = [curve.at(-2), curve.at(-1)!];
  const folds = 'folds' in model ? model.folds : undefined;
  const from = folds
    ? `Cross-validated on ${count(all.rows, 'row')} of ${source}, in ${folds} folds, so no row was judged by a readout that saw it.`
    : `Learned from ${count(all.rows, 'row')} of ${source}.`;
  const used = uses.length
    ? `It uses ${listed(uses.map((name) => featureNames[name]))}.`
    : 'It found nothing in them that predicts the label.';
  const advice: string[] = [];
  if (half && uses.length) {
    const trend = `Among the training rows, accuracy is ${percent(half.accuracy, 0)} with ${count(half.rows)} of them and ${percent(all.accuracy, 0)} with all ${count(all.rows)}`;
    const outlook =
      all.accuracy - half.accuracy >= leastGain
        ? ', so more labelled rows would probably help.'
        : checkedRows < leastRowsToLevelOff
          ? '. That is too few rows to tell whether more would help.'
          : ', so more labelled rows may not help much.';
    advice.push(trend + outlook);
  }
  if (embeddingAccuracy !== undefined && uses.length && checkedRows >= leastRowsToAdvise) {
    const figures = `${percent(embeddingAccuracy, 0)} against ${percent(all.accuracy, 0)} among the training rows`;
    advice.push(
      embeddingAccuracy >= all.accuracy - mostShortfall
        ? `The embedding alone is as good (${figures}), and far quicker. Try model: { baseline: embedding }.`
        : `The embedding alone, without this model, gets ${figures}.`,
    );
  }
  return { summary: `${from} ${used}`, advice, curve };
}

function listed(names: string[]): string {
  return names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)!}` : names[0]!;
}
