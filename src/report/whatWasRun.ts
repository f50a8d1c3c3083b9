import { stringify } from 'yaml';
import type { Label } from '../core/data/labels';
import { baseName } from '../core/format';
import { aboutModel, predictorOf } from '../core/predictors/kinds/predictorFor';
import type { RunHeader } from '../core/runs/run';
import type { DatasetSettings } from '../core/settings/datasetSchema';
import type { Block } from './document';

// A report is passed on, and a file's folder is no part of what was run.
const named = (dataset: DatasetSettings) => ({ ...dataset, file: baseName(dataset.file) });

const answersOf = (labels: Label[]) =>
  labels.length ? new Map(labels.map(({ name, answers }) => [name, answers])) : undefined;

/** The settings as they were after flags, a study and defaults, which the prompt's own text does not show. */
export function whatWasRun({
  settings,
  model,
  task,
  labels,
  fields,
  ownData,
  split,
  fitted,
}: RunHeader): Block {
  const { data, examples, learn, answer, positive, metric } = settings;
  const { decoding, ...generation } = answer.generate ?? {};
  const { kind, name, ...identity } = 'base' in model && model.base ? model.base : model;
  const predictor = predictorOf(model);
  const mode = answer.generate ? 'generate' : predictor.scores ? 'score' : undefined;
  const run = {
    model: {
      [predictor.reads === 'prompt' ? 'id' : (aboutModel(model).ignoresPromptAs ?? kind)]: name,
      ...identity,
      relabel: answer.relabelsAll,
    },
    data: named(data),
    part: split,
    fittedOn: ownData && baseName(ownData),
    task: fields ? undefined : task,
    labels: answersOf(labels),
    fields:
      fields &&
      new Map(
        fields.map((field) => [
          field.name,
          { task: field.task, label: field.columns, labels: answersOf(field.labels) },
        ]),
      ),
    positive,
    metric,
    examples: examples && { ...examples, from: named(examples.from) },
    learn: learn && { ...learn, from: named(learn.from) },
    answer: {
      mode,
      ...decoding,
      form: undefined,
      ...generation,
      unparsed: answer.unparsed,
      calibrate: answer.calibrate,
      reason: answer.reason?.maxTokens,
      threshold: answer.thresholds && new Map(answer.thresholds.map(({ label, rule }) => [label, rule])),
    },
    fittedThresholds:
      fitted?.thresholds &&
      new Map(
        labels.flatMap(({ name }, i) =>
          fitted.thresholds![i] === null ? [] : [[name, fitted.thresholds![i]]],
        ),
      ),
    unsure: answer.unsure === undefined ? undefined : { below: answer.unsure },
  };
  const lines = Object.entries(run).flatMap(([key, value]) =>
    value === undefined
      ? []
      : `${key}: ${stringify(value, { collectionStyle: 'flow', lineWidth: 0, aliasDuplicateObjects: false })}`,
  );
  return { kind: 'code', title: 'What was run', text: lines.join('').trimEnd() };
}
