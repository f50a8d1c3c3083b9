import { count, percent } from '../src/core/format';
import type { MetricName } from '../src/core/settings/schema';
import { answeredRows, hitsOf, type Figures, type LabelFigures } from '../src/core/tasks/figures';
import { taskExplanations } from '../src/report/furtherFigures';

export const explanations = {
  macroF1:
    "Macro F1 is the mean of the labels' F1 scores, from 0 to 1. A rare label counts as much as a common one. If it is well below accuracy, the model does badly on at least one label.",
  weightedF1:
    "Weighted F1 is the mean of the labels' F1 scores, from 0 to 1. Each label counts in proportion to its number of rows.",
  microF1: 'Micro F1 is F1 over all rows together. It equals accuracy, unless some rows got no label.',
  weightedKappa: taskExplanations.weightedKappa,
  unparsed:
    "A row is unparsed if the model's answer matches no label. These rows count as mistakes, and have their own column in the confusion matrix. To count them as one of your labels, set answer.unparsed.",
  agreement:
    'The model answered each row several times. Agreement is the share of those answers that gave the winning label. Answers that could not be read count in the total.',
  failed:
    'A row fails if it gets no answer, for example because it is too long for the model or the server kept failing. These rows count as mistakes, and have their own column in the confusion matrix. The next run tries them again.',
  deferred:
    'A row is deferred if its confidence is below the setting unsure.below. These rows are left for a person, and the other figures leave them out. Compare two prompts only if they defer about the same share.',
  precision: 'Precision is the share of the rows predicted as this label that really have it.',
  recall: 'Recall is the share of the rows with this gold label that the model found.',
  f1: 'F1 is the harmonic mean of precision and recall. It is high only when both are high.',
  support:
    "Support is the number of rows with this gold label. With few rows, the label's figures are rough.",
  matrix:
    "Each row of the matrix is a gold (correct) label, and each column is a predicted label. The outlined diagonal holds the right answers. A cell's shade shows its share of its row. Click a cell to see the data behind it.",
  confidence:
    "Confidence is the predicted label's share of the probability that the model gave to all labels. Models are often overconfident.",
  calibration:
    "Batch calibration divides each label's probability by that label's mean probability over the run. It does not ask the model again. It helps a model that favours one answer. It hurts if some labels really are much more common than others.",
  kappa:
    'Kappa measures agreement with the gold labels beyond chance. 1 is perfect, and 0 is no better than chance.',
  mcc: 'The Matthews correlation coefficient compares predictions with gold labels. It goes from −1 to 1.',
  frequentWords:
    'Each number says how many mistakes on this label contain the word. Stop words, such as "the", are left out.',
  overRepresented:
    "These words are clearly more common in this label's mistakes than in the rows that the model got right. Some words stand out by chance, so read the rows too.",
  suspect:
    'The gold label of these rows may be wrong. Either the model chose another label with over 90% confidence, or three or more models all chose the same other label. A model counts only if it is usually right about both labels. Read each row, because the model is often the one that is wrong. If you check only these rows, your corrections will make the prompt look better than it is.',
  standing:
    "Each combination is compared with the best one in a paired test. Holm's method adjusts the p-values for the number of combinations. A combination is never called worse if its range over seeds overlaps that of the best.",
  labelMass:
    'Label mass is the total probability that the model gave to your labels. If it is low, the model wanted to say something other than a label.',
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
  if (task === 'text') return taskExplanations.f1OfValues;
  return task === 'multiple' && name === 'microF1' ? taskExplanations.microF1OfSets : explanations[name];
}

export function explainMajority(label: string): string {
  return `This is the accuracy of always answering "${label}", the most common gold label. A useful prompt does clearly better.`;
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
