import { tally } from '../counting';
import { baseName } from '../format';
import { describeModel } from '../predictors/kinds/predictorFor';
import { describeVaried } from '../runs/describe';
import { describeDataset } from '../runs/listing';
import type { RunHeader } from '../runs/run';

/** Ways to name a run, from the shortest to one that no other run has. */
function namesFor(header: RunHeader, hasSeveralDatasets: boolean): string[] {
  const { id, prompt, model, study, overrides, subset } = header;
  const named = (modelName: string, ...more: string[]) =>
    [
      study ? study.prompt : baseName(prompt.file),
      modelName,
      study && describeVaried(study),
      hasSeveralDatasets && (study?.dataset ?? describeDataset(header)),
      subset,
      ...more,
    ]
      .filter(Boolean)
      .join(', ');
  const short = baseName(model.name);
  return [
    named(short),
    named(describeModel(model)),
    named(short, ...(study ? [`run ${study.index + 1}`] : overrides)),
    named(short, id),
  ];
}

/** For each of the runs, the shortest name that tells it from the others. */
export function runNames(headers: RunHeader[]): string[] {
  const datasets = new Set(headers.map((header) => header.study?.dataset ?? describeDataset(header)));
  const choices = headers.map((header) => namesFor(header, datasets.size > 1));
  const uses = (choices[0] ?? []).map((_, length) => tally(choices.map((names) => names[length]!)));
  return choices.map((names) => names.find((name, length) => uses[length]!.get(name) === 1) ?? names.at(-1)!);
}
