import type { LabelledRow } from '../data/dataset';
import { hash } from '../data/hash';
import { textOf } from '../data/text';
import type { Plan } from '../plans/plan';
import { messagesFor } from '../prompt/boundPrompt';

// When two of a study's combinations are one run.

/** Equal for two plans that load the same model. */
export function modelKey({ model }: Plan): string {
  if (model.kind === 'local')
    return JSON.stringify([
      model.folder ?? model.id,
      model.revision,
      model.weights ?? 'auto',
      model.device ?? 'auto',
    ]);
  return JSON.stringify(
    model.kind === 'server' ? [model.url, model.id, model.service, model.request] : [model.kind, model.name],
  );
}

/** Equal for two plans that are the same to a model which reads only the rows' text. */
export function textKey(plan: Plan): string {
  const { model, prompt, answer, header, rows } = plan;
  const isAsked = model.kind === 'local' || model.kind === 'server';
  const rowOf = (row: LabelledRow) => [
    row.id,
    row.gold,
    model.kind === 'column' ? '' : textOf(row, prompt.textColumns, '\n'),
  ];
  const parts = [
    modelKey(plan),
    header.settings.data.file,
    rows.map(rowOf),
    prompt.labels.map((label) => (model.kind === 'baseline' ? label.name : label)),
    model.kind === 'baseline'
      ? model.training
      : [answer.unparsed, isAsked ? answer.calibrate : header.settings.data.relabel],
    header.settings.positive,
  ];
  return hash(JSON.stringify(parts));
}

/** With the same `textKey`, equal for two plans that ask a chat model the same about their first `rows`. */
export function questionKey({ model, prompt, answer, header, rows: all }: Plan, rows = Infinity): string {
  if (model.kind === 'baseline' || model.kind === 'column') return '';
  // The nearest examples are not known yet, but follow from what the fingerprint covers.
  const asked =
    prompt.examples?.settings.pick === 'nearest'
      ? header.prompt.fingerprint
      : all.slice(0, rows).map((row) => hash(JSON.stringify(messagesFor(prompt, row))));
  return hash(JSON.stringify([answer, asked]));
}
