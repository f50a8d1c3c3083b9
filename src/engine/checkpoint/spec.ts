import path from 'node:path';
import * as z from 'zod';
import { CheckpointError } from '../checkpointError';
import { Config } from './config';
import { decoderFamilies } from './decoderFamilies';
import { readDecoderSpec, type DecoderSpec } from './decoderSpec';
import { jsonObject, readJson } from './json';

export const configFile = 'config.json';

/** Needs config.json alone, so a checkpoint can be refused before its weights are downloaded. */
export function readSpec(folder: string): DecoderSpec {
  const values = readJson(jsonObject, path.join(folder, configFile));
  const config = new Config(values);
  const type = config.get('model_type', z.string());
  const family = decoderFamilies.get(type);
  if (!family) {
    throw new CheckpointError(
      `Its family is "${type}", which Assay does not run. Choose one of: ${[...decoderFamilies.keys()].join(', ')}.`,
    );
  }
  const [architecture] = config.get('architectures', z.array(z.string()), []);
  if (architecture !== undefined && !architecture.endsWith('ForCausalLM')) {
    throw new CheckpointError(`It is a ${architecture}. Choose a chat model of this family.`);
  }
  return readDecoderSpec(values, family);
}
