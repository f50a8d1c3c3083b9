import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { onnxExports, taskOf, type ExportedTask } from '../../engine/checkpoint/exports';
import { Config } from '../../engine/checkpoint/config';
import { readClasses } from '../../engine/checkpoint/encoderSpec';
import { shardsOf, singleWeightsFile, weightsIndexFile } from '../../engine/checkpoint/safetensors';
import { configFile, readConfig, readSpec, type Spec } from '../../engine/checkpoint/spec';
import { CheckpointError } from '../../engine/checkpointError';
import { chatTemplateFiles, readChatTemplate } from '../../engine/text/chatTemplate';
import { tokenizerFilesAmong, tokenizerKind } from '../../engine/text/tokenizerKind';
import type { Weights } from '../../engine/weightFormats';

/** How a checkpoint is run: through a graph that Assay builds, or through the repository's own ONNX export. */
export type Route = { classes?: string[] } & (
  { spec: Spec } | { exported: ExportedTask; available: Weights[] }
);

function missing(name: string): CheckpointError {
  return new CheckpointError(`It has no ${name}. Choose a checkpoint as the transformers library saves it.`);
}

function onlyPickles(): CheckpointError {
  return new CheckpointError(
    'Its weights are only in pytorch_model.bin, a pickle, which can run any code and which Assay never opens. Convert it at https://huggingface.co/spaces/safetensors/convert, or save it again with the transformers library, which writes model.safetensors.',
  );
}

/** Of a repository's files, the small ones that say what the model is. */
export function descriptionFiles(names: readonly string[]): string[] {
  if (!names.includes(configFile)) throw missing(configFile);
  const tokenizer = tokenizerFilesAmong(names);
  if (tokenizer.length === 0) throw missing('tokenizer.json');
  const optional = [
    'generation_config.json',
    'tokenizer_config.json',
    'special_tokens_map.json',
    'added_tokens.json',
  ];
  const present = [...optional, ...chatTemplateFiles, weightsIndexFile].filter((name) =>
    names.includes(name),
  );
  return [configFile, ...tokenizer, ...present];
}

/** `folder` holds the description files, and `names` are all of the repository's. */
export function chooseRoute(folder: string, names: readonly string[]): Route {
  const { values, architecture } = readConfig(folder);
  const available = (Object.keys(onnxExports) as Weights[]).filter((weights) =>
    names.includes(onnxExports[weights].file),
  );
  let route: Route;
  try {
    const spec = readSpec(folder);
    if (!names.includes(singleWeightsFile) && !names.includes(weightsIndexFile))
      throw names.some((name) => /^pytorch_model.*\.bin$/.test(name))
        ? onlyPickles()
        : missing(singleWeightsFile);
    route = { spec, classes: spec.kind === 'encoder' ? spec.classes : undefined };
  } catch (error) {
    const exported = taskOf(architecture);
    if (!exported || available.length === 0) throw error;
    route = {
      exported,
      available,
      classes: exported === 'classify' ? readClasses(new Config(values)) : undefined,
    };
  }
  tokenizerKind(folder);
  if (!route.classes) readChatTemplate(folder);
  return route;
}

export function weightFiles(
  folder: string,
  names: readonly string[],
  route: Route,
  weights: Weights,
): string[] {
  // A large export keeps its weights in files named after it.
  if ('exported' in route)
    return names.filter((name) => name.replace(/_data(_\d+)?$/, '') === onnxExports[weights].file);
  const files = names.includes(singleWeightsFile)
    ? [singleWeightsFile]
    : shardsOf(path.join(folder, weightsIndexFile));
  const absent = files.find((name) => !names.includes(name));
  if (absent !== undefined) throw missing(absent);
  return files;
}

/** A folder's files, as a repository would list them. */
export function filesIn(folder: string): string[] {
  const names = readdirSync(folder);
  const inner = path.join(folder, 'onnx');
  const exported = statSync(inner, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(inner) : [];
  return [...names, ...exported.map((name) => `onnx/${name}`)].sort();
}
