import { inputError } from '../diagnostics';
import { baseName } from '../format';
import { readPrompt, type PromptInput } from '../plans/plan';
import { predictorFor } from '../predictors/kinds/predictorFor';
import type { Tree } from '../settings/tree';
import { treeAt, withTreeAt } from '../settings/yamlEdit';
import { scalarText } from '../settings/yamlText';

const rowsToCompare = 100;

/** A study, to lie beside the prompt, of its model's weights against float32. */
export function quantizationStudy(input: PromptInput): PromptInput {
  const { settings, placeOf } = readPrompt(input).read;
  if (settings.model?.id === undefined || !predictorFor(settings).checkpointOf)
    throw inputError(
      placeOf('model'),
      'Only a model that runs on this machine is quantized by Assay. Name one in the prompt.',
    );
  const { weights = 'auto' } = settings.model;
  const lines = [
    `name: ${scalarText(`Quantization of ${baseName(settings.model.id)}`)}`,
    `prompts: [${scalarText(baseName(input.file))}]`,
    `data: { limit: ${Math.min(rowsToCompare, settings.data[0]!.limit ?? Infinity)} }`,
    `vary: { model.weights: [${weights === 'float32' ? 'int8' : weights}, float32] }`,
  ];
  // A flag that replaces the model would undo what is varied.
  const model = input.overrides.some(({ key }) => key.startsWith('model'));
  if (model) lines.splice(2, 0, `model: ${JSON.stringify(settings.model)}`);
  return {
    file: input.file.replace(/\.prompty$/i, '.quantization.assay.yaml'),
    text: `${lines.join('\n')}\n`,
    split: input.split,
    overrides: input.overrides.filter(({ key }) => !key.startsWith('model')),
  };
}

/** A study that is there already, with the values of the `fresh` one. Its comments and other settings stay. */
export function broughtUpToDate(existing: string, fresh: string): string {
  const kind = treeAt(existing)?.kind;
  const write = (yaml: string, path: string[], value: Tree): string =>
    value.kind === 'map' && treeAt(yaml, path)?.kind === 'map'
      ? [...value.entries].reduce((text, [key, inner]) => write(text, [...path, key], inner), yaml)
      : withTreeAt(yaml, path, value);
  return kind === 'map' ? write(existing, [], treeAt(fresh)!) : fresh;
}
