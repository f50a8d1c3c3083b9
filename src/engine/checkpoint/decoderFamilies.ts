import * as z from 'zod';
import type { Config } from './config';
import { ropeParameters, windowedLayers, type DecoderSpec } from './decoderSpec';
import { readRope } from './rope';

/** A family is Llama, with other defaults for absent keys and a few differences. */
export interface DecoderFamily {
  defaults?: Record<string, unknown>;
  activationKey?: string;
  ropeAliases?: Record<string, string>;
  differences?(config: Config, llama: DecoderSpec): Partial<DecoderSpec>;
}

function windows(config: Config, llama: DecoderSpec, isOn: boolean, rule: (layer: number) => boolean) {
  const size = config.get('sliding_window', z.int().positive().nullable(), null);
  const window = isOn ? size : null;
  const layers = windowedLayers(config, llama.layers.length, rule).map((windowed) => ({
    windowed: windowed && window !== null,
    rope: 0,
  }));
  return { window: layers.some((layer) => layer.windowed) ? window : null, layers };
}

function qwenWindows(config: Config, llama: DecoderSpec) {
  const first = config.get('max_window_layers', z.int().nonnegative(), 28);
  return windows(config, llama, config.flag('use_sliding_window'), (layer) => layer >= first);
}

const qwenDefaults = { sliding_window: 4096, num_key_value_heads: 32, max_position_embeddings: 32_768 };

const mistral: DecoderFamily = {
  defaults: { sliding_window: 4096, num_key_value_heads: 8, max_position_embeddings: 131_072 },
  differences: (config, llama) => windows(config, llama, true, () => true),
};

const qwen2: DecoderFamily = {
  defaults: qwenDefaults,
  differences: (config, llama) => ({
    ...qwenWindows(config, llama),
    biases: { queryKeyValue: true, output: false, feedForward: false },
  }),
};

const qwen3: DecoderFamily = {
  defaults: { ...qwenDefaults, head_dim: 128 },
  differences: (config, llama) => ({ ...qwenWindows(config, llama), headNorms: true }),
};

const phi3: DecoderFamily = {
  defaults: { rms_norm_eps: 1e-5, max_position_embeddings: 4096, original_max_position_embeddings: 4096 },
  ropeAliases: { su: 'longrope', yarn: 'longrope' },
  differences(config, llama) {
    config.ignore('original_max_position_embeddings', 'full_attn_mod');
    return { ...windows(config, llama, true, () => true), fusedTensors: true };
  },
};

const gemma3: DecoderFamily = {
  defaults: {
    tie_word_embeddings: true,
    head_dim: 256,
    num_attention_heads: 8,
    num_key_value_heads: 4,
    vocab_size: 262_208,
    sliding_window: 4096,
    rope_theta: 1e6,
    max_position_embeddings: 131_072,
    hidden_activation: 'gelu_pytorch_tanh',
  },
  activationKey: 'hidden_activation',
  differences(config, llama) {
    config.ignore('attn_logit_softcapping', 'hidden_act');
    const pattern = config.count('sliding_window_pattern', config.count('_sliding_window_pattern', 6));
    const { window, layers } = windows(config, llama, true, (layer) => (layer + 1) % pattern !== 0);
    const localRope = readRope(config, ropeParameters(config, 'sliding_attention'), {
      theta: config.number('rope_local_base_freq', 10_000),
      headSize: llama.headSize,
    });
    return {
      window,
      layers: layers.map(({ windowed }) => ({ windowed, rope: windowed ? 1 : 0 })),
      ropes: [...llama.ropes, localRope],
      normOffset: 1,
      headNorms: true,
      branchNorms: true,
      attentionScale: config.number('query_pre_attn_scalar', 256) ** -0.5,
      embeddingScale: Math.sqrt(llama.hidden),
      logitCap: config.get('final_logit_softcapping', z.number().positive().nullable(), null),
    };
  },
};

const granite: DecoderFamily = {
  differences: (config) => ({
    attentionScale: config.number('attention_multiplier', 1),
    embeddingScale: config.number('embedding_multiplier', 1),
    residualScale: config.number('residual_multiplier', 1),
    logitScale: 1 / config.number('logits_scaling', 1),
  }),
};

const smollm3: DecoderFamily = {
  defaults: {
    tie_word_embeddings: true,
    rope_theta: 2e6,
    num_key_value_heads: 4,
    max_position_embeddings: 32_768,
  },
  differences(config, llama) {
    const interval = config.count('no_rope_layer_interval', 4);
    const listed = config.get('no_rope_layers', z.array(z.int()).min(llama.layers.length).nullable(), null);
    // Despite its name, a 1 in the list means that the layer does use rope.
    const usesRope = (layer: number) => (listed ? listed[layer] === 1 : (layer + 1) % interval !== 0);
    const { window, layers } = windows(config, llama, config.flag('use_sliding_window'), (i) => !usesRope(i));
    return { window, layers: layers.map(({ windowed }, i) => ({ windowed, rope: usesRope(i) ? 0 : null })) };
  },
};

/** By config.json's `model_type`. */
export const decoderFamilies = new Map<string, DecoderFamily>([
  ['llama', {}],
  ['mistral', mistral],
  ['qwen2', qwen2],
  ['qwen3', qwen3],
  ['phi3', phi3],
  ['gemma3_text', gemma3],
  ['granite', granite],
  ['smollm3', smollm3],
]);
