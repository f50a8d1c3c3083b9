import path from 'node:path';
import * as z from 'zod';
import { CheckpointError } from '../checkpointError';
import { Config, unsupported } from './config';
import { decoderFamilies } from './decoderFamilies';
import { readDecoderSpec, type DecoderSpec } from './decoderSpec';
import { encoderFamilies } from './encoderFamilies';
import type { EncoderSpec } from './encoderSpec';
import { jsonObject, readJson } from './json';

export const configFile = 'config.json';

export type Spec = DecoderSpec | EncoderSpec;

export function readConfig(folder: string) {
  const values = readJson(jsonObject, path.join(folder, configFile));
  const config = new Config(values);
  const [architecture] = config.get('architectures', z.array(z.string()), []);
  return { values, config, family: config.get('model_type', z.string()), architecture };
}

/** Needs config.json alone, so a checkpoint can be refused before its weights are downloaded. */
export function readSpec(folder: string): Spec {
  const { values, config, family, architecture } = readConfig(folder);
  const require = (ending: string, remedy: string) => {
    if (architecture?.endsWith(ending) === false)
      throw new CheckpointError(`It is a ${architecture}. ${remedy}`);
  };

  if (family === 'gemma3') {
    // The sizes that also see images hold the text model's config inside their own.
    const quantization = config.section('quantization_config');
    if (quantization) throw unsupported('quantization_config', quantization);
    return readDecoderSpec(config.section('text_config') ?? {}, decoderFamilies.get('gemma3_text')!);
  }
  const decoder = decoderFamilies.get(family);
  if (decoder) {
    require('ForCausalLM', 'Choose a chat model of this family.');
    return readDecoderSpec(values, decoder);
  }
  const encoder = encoderFamilies.get(family);
  if (encoder) {
    require('ForSequenceClassification', 'Choose a model that was fine-tuned to classify.');
    if (config.flag('is_decoder')) throw unsupported('is_decoder', true);
    const spec = encoder(config);
    config.refuseUnread();
    return spec;
  }
  const families = [...decoderFamilies.keys(), ...encoderFamilies.keys()].join(', ');
  throw new CheckpointError(
    `Its family is "${family}", which Assay does not run. Use its GGUF file, as in "model: org/name-GGUF:Q4_K_M", or choose one of ${families}.`,
  );
}
