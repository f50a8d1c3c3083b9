import { existsSync } from 'node:fs';
import path from 'node:path';
import { weightFilesIn, weightsIndexFile } from '../../engine/checkpoint/safetensors';
import { configFile } from '../../engine/checkpoint/spec';
import { CheckpointError } from '../../engine/checkpointError';

/** The files besides weights that the engine reads, where a checkpoint has them. */
export const descriptionFiles = [
  configFile,
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'chat_template.jinja',
  weightsIndexFile,
];

export function requireFiles(names: string[], has: (name: string) => boolean): void {
  const missing = names.find((name) => !has(name));
  if (missing !== undefined) {
    throw new CheckpointError(
      `It has no ${missing}. Choose a checkpoint as the transformers library saves it.`,
    );
  }
}

/** Every file in `folder` that can change a result. */
export function checkpointFilesIn(folder: string): string[] {
  const has = (name: string) => existsSync(path.join(folder, name));
  requireFiles([configFile, 'tokenizer.json'], has);
  const weights = weightFilesIn(folder);
  requireFiles(weights, has);
  return [...descriptionFiles.filter(has), ...weights];
}
