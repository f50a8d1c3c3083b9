import type { LabelledRow } from '../data/dataset';
import { hash } from '../data/hash';
import { textOf } from '../data/text';
import type { Plan } from '../plans/plan';
import { predictorOf } from '../predictors/kinds/predictorFor';
import { messagesFor } from '../prompt/boundPrompt';

// When two of a study's combinations are one run.

/** Equal for two plans that load the same model. */
export function modelKey({ model }: Plan): string {
  return JSON.stringify(predictorOf(model).keyOf(model));
}

/** Equal for two plans that are the same to a model which reads only the rows' text. */
export function textKey(plan: Plan): string {
  const { model, prompt, answer, header, rows } = plan;
  const predictor = predictorOf(model);
  const { reads } = predictor;
  const rowOf = (row: LabelledRow) => [
    row.id,
    row.gold,
    reads === 'predictions' ? '' : textOf(row, prompt.textColumns, '\n'),
  ];
  const reading = {
    prompt: [prompt.labels, answer.unparsed, answer.calibrate],
    text: prompt.labels.map(({ name }) => name),
    predictions: [
      prompt.labels,
      answer.unparsed,
      header.settings.data.relabel,
      header.settings.data.separator,
    ],
  };
  const { data, positive } = header.settings;
  return hash(
    JSON.stringify([
      modelKey(plan),
      data.file,
      data.group,
      rows.map(rowOf),
      reading[reads],
      predictor.lessonsOf?.(model),
      positive,
      [prompt.task, prompt.fields, answer.thresholds, answer.unsure],
    ]),
  );
}

/** With the same `textKey`, equal for two plans that ask a chat model the same about their first `rows`. */
export function questionKey({ model, prompt, answer, header, rows: all }: Plan, rows = Infinity): string {
  if (predictorOf(model).reads !== 'prompt') return '';
  // The nearest examples are not known yet, but follow from what the fingerprint covers.
  const asked =
    prompt.examples?.settings.pick === 'nearest'
      ? header.prompt.fingerprint
      : all.slice(0, rows).map((row) => hash(JSON.stringify(messagesFor(prompt, row))));
  return hash(JSON.stringify([answer, asked]));
}
