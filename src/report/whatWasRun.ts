import { stringify } from 'yaml';
import { baseName } from '../core/format';
import { aboutModel, predictorOf } from '../core/predictors/kinds/predictorFor';
import type { RunHeader } from '../core/runs/run';
import type { DatasetSettings } from '../core/settings/schema';
import type { Block } from './document';

// A report is passed on, and a file's folder is no part of what was run.
const named = (dataset: DatasetSettings) => ({ ...dataset, file: baseName(dataset.file) });

/** The settings as they were after flags, a study and defaults, which the prompt's own text does not show. */
export function whatWasRun({ settings, model, labels, ownData, split }: RunHeader): Block {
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
    labels: new Map(labels.map((label) => [label.name, label.answers])),
    positive,
    metric,
    examples: examples && { ...examples, from: named(examples.from) },
    learn: learn && { ...learn, from: named(learn.from) },
    answer: { mode, ...decoding, ...generation, unparsed: answer.unparsed, calibrate: answer.calibrate },
  };
  const lines = Object.entries(run).flatMap(([key, value]) =>
    value === undefined
      ? []
      : `${key}: ${stringify(value, { collectionStyle: 'flow', lineWidth: 0, aliasDuplicateObjects: false })}`,
  );
  return { kind: 'code', title: 'What was run', text: lines.join('').trimEnd() };
}
