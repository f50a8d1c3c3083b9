import { count, percent } from '../src/core/format';
import type { MetricName } from '../src/core/settings/schema';
import { answeredRows, hitsOf, type Figures, type LabelFigures } from '../src/core/tasks/figures';

export const explanations = {
  macroF1:
    "The mean of the labels' F1, with a rare label counting as much as a common one. From 0 to 1. Well below accuracy, it means that some label is handled badly.",
  weightedF1: "The mean of the labels' F1, with each label counting by its number of rows. From 0 to 1.",
  microF1: 'F1 over all rows together. It equals accuracy, unless some rows got no label.',
  weightedKappa:
    'Agreement with gold beyond chance, for labels that are in order: a prediction costs more the farther off it is. 1 is full agreement, and 0 is none.',
  unparsed:
    'Rows whose answer matches no label. They count as mistakes, in a column of their own, unless answer.unparsed names a label for them.',
  agreement: "The winning label's share of all the row's samples, the unreadable ones included.",
  failed:
    'Rows that got no answer, such as those too long for the model, or that a server kept failing on. They count as mistakes, in a column of their own, and are asked again in the next run.',
  deferred:
    'Rows under the confidence in unsure.below, which are left for a person. The other figures leave them out, so compare prompts only at the same share.',
  precision: 'Of the rows predicted as this label, the share that really have it.',
  recall: 'Of the rows that have this label, the share that were found.',
  f1: 'The harmonic mean of precision and recall. It is high only when both are.',
  support: 'How many rows have this gold label. With few, its figures are rough.',
  matrix:
    "Each row is a gold label, and each column a prediction, so the outlined diagonal is right. The shade is a cell's share of its row. Choose a cell to see its rows.",
  confidence:
    "The predicted label's share of the probability that the model gave to all labels. Models are often more confident than they are right.",
  calibration:
    "Batch calibration divides out each label's mean probability over the run, and computes nothing new. It helps a model that favours one answer, and hurts where the labels really are skewed.",
  kappa: 'Agreement with gold beyond chance: 1 is full, and 0 is none.',
  mcc: 'The correlation of predictions with gold, from −1 to 1.',
  frequentWords: "In how many of this label's mistakes each word occurs. Stop words are left out.",
  overRepresented:
    "Words that are in a clearly larger share of this label's mistakes than of its right rows. Among many words some stand out by chance, so read the rows.",
  suspect:
    'Gold that the model goes against with over 90% confidence, or that three or more different models all go against. A model counts only where it is usually right about both labels. Read each one, since the model is often the one that is wrong. Checking only these flatters the prompt.',
  standing:
    "A paired test against the best, adjusted for the number of combinations by Holm's method. One whose seeds reach the best's is never called worse.",
  labelMass:
    'How much of its probability the model gave to any label. When it is low, the model wanted to say something else.',
};

const meaningsOfRight: Partial<Record<Figures['task'], string>> = {
  multiple: 'have exactly the right labels',
  fields: 'are right in every field',
};

export function explainAccuracy(figures: Figures): string {
  const { task, right, accuracyInterval } = figures;
  const share = `${count(right)} of ${count(answeredRows(figures), 'row')} ${meaningsOfRight[task] ?? 'are right'}.`;
  if (!accuracyInterval) return share;
  const [low, high] = accuracyInterval;
  return `${share} On more data like this, expect between ${percent(low)} and ${percent(high)} (the 95% interval).`;
}

export function explainMetric(name: Exclude<MetricName, 'accuracy'>, { task }: Figures): string {
  if (task === 'text')
    return 'Precision is the share of the given values that are right, and recall the share of the gold values that were found. F1 is high only when both are.';
  return task === 'multiple' && name === 'microF1'
    ? 'F1 over all labels of all rows together. It gives credit for a set that is partly right.'
    : explanations[name];
}

export function explainMajority(label: string): string {
  return `The accuracy of always answering "${label}", the commonest gold label. A useful prompt does clearly better.`;
}

export function explainLabel(label: LabelFigures) {
  const [{ name, support, predicted }, hits] = [label, hitsOf(label)];
  const precision = predicted
    ? `${count(hits)} of the ${count(predicted, 'row')} predicted as "${name}" really are.`
    : `No row was predicted as "${name}", so precision is undefined.`;
  const recall = support
    ? `${count(hits)} of the ${count(support, 'row')} labelled "${name}" were found.`
    : `No row is labelled "${name}", so recall is undefined.`;
  return { precision, recall, f1: `${explanations.f1} ${precision} ${recall}` };
}
