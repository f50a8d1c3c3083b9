import * as z from 'zod';
import { Config, unsupported } from './config';
import type { DecoderFamily } from './decoderFamilies';
import { readRope, type Rope } from './rope';

export type Activation = 'silu' | 'gelu' | 'geluTanh';

export const activations: Record<string, Activation> = {
  silu: 'silu',
  gelu: 'gelu',
  gelu_pytorch_tanh: 'geluTanh',
  gelu_new: 'geluTanh',
};

export interface LayerSpec {
  /** Whether a token sees only the last `window` tokens, itself included. */
  windowed: boolean;
  /** An index into `ropes`, or null for a layer without positions. */
  rope: number | null;
}

/** All that the one decoder graph needs to know of a checkpoint, whatever its family. */
export interface DecoderSpec {
  kind: 'decoder';
  hidden: number;
  heads: number;
  keyValueHeads: number;
  headSize: number;
  feedForward: number;
  vocabulary: number;
  contextLength: number;
  layers: LayerSpec[];
  window: number | null;
  ropes: Rope[];
  activation: Activation;
  normEpsilon: number;
  /** Added to every norm's gain. */
  normOffset: number;
  /** Queries and keys are normalized head by head. */
  headNorms: boolean;
  /** A branch is normalized at its end as well as its start. */
  branchNorms: boolean;
  /** Queries, keys and values are one tensor, and so are the gate and up projections. */
  fusedTensors: boolean;
  biases: { queryKeyValue: boolean; output: boolean; feedForward: boolean };
  tiedHead: boolean;
  attentionScale: number;
  embeddingScale: number;
  residualScale: number;
  logitScale: number;
  logitCap: number | null;
}

/** Reads a config as Llama's, and lets the family say where it differs. */
export function readDecoderSpec(values: Record<string, unknown>, family: DecoderFamily): DecoderSpec {
  const config = new Config(values, family.defaults);
  const hidden = config.count('hidden_size');
  const heads = config.count('num_attention_heads');
  const keyValueHeads = config.count('num_key_value_heads', heads);
  if (heads % keyValueHeads) throw unsupported('num_key_value_heads', keyValueHeads);
  const headSize = config.count('head_dim', Math.floor(hidden / heads));
  const attentionBias = config.flag('attention_bias');
  const layerCount = config.get('num_hidden_layers', z.int().positive().max(1024));
  const llama: DecoderSpec = {
    kind: 'decoder',
    hidden,
    heads,
    keyValueHeads,
    headSize,
    feedForward: config.count('intermediate_size'),
    vocabulary: config.count('vocab_size'),
    contextLength: config.count('max_position_embeddings', 2048),
    layers: Array.from({ length: layerCount }, () => ({ windowed: false, rope: 0 })),
    window: null,
    ropes: [
      readRope(config, ropeParameters(config, 'full_attention') ?? config.section('rope_scaling'), {
        theta: config.number('rope_theta', 10_000),
        headSize,
        aliases: family.ropeAliases,
      }),
    ],
    activation: config.choice(family.activationKey ?? 'hidden_act', activations, 'silu'),
    normEpsilon: config.number('rms_norm_eps', 1e-6),
    normOffset: 0,
    headNorms: false,
    branchNorms: false,
    fusedTensors: false,
    biases: { queryKeyValue: attentionBias, output: attentionBias, feedForward: config.flag('mlp_bias') },
    tiedHead: config.flag('tie_word_embeddings'),
    attentionScale: headSize ** -0.5,
    embeddingScale: 1,
    residualScale: 1,
    logitScale: 1,
    logitCap: null,
  };
  const spec = { ...llama, ...family.differences?.(config, llama) };
  config.ignore('rope_scaling');
  ignoreIdleKeys(config, spec);
  config.refuseUnread();
  return spec;
}

/** Fine-tunes and conversions carry keys of other families. One that asks for what is computed anyway does no harm. */
function ignoreIdleKeys(config: Config, { contextLength, normEpsilon }: DecoderSpec): void {
  config.ignoreWhere('sliding_window', z.number().min(contextLength));
  config.ignoreWhere('layer_types', z.array(z.literal('full_attention')));
  config.ignoreWhere('original_max_position_embeddings', z.literal(contextLength));
  config.ignoreWhere('layer_norm_eps', z.literal(normEpsilon));
  config.ignoreWhere('layer_norm_epsilon', z.literal(normEpsilon));
  // It only says where windows begin, if another key switches them on.
  config.ignore('max_window_layers');
}

/** 5.x's `rope_parameters`, which some families split by the kind of layer. */
export function ropeParameters(config: Config, kind: 'full_attention' | 'sliding_attention') {
  const parameters = config.section('rope_parameters');
  if (parameters && 'full_attention' in parameters) return new Config(parameters).section(kind);
  return kind === 'full_attention' ? parameters : null;
}

/** Which layers are windowed: as `layer_types` lists them, or else by the family's rule. */
export function windowedLayers(config: Config, count: number, rule: (layer: number) => boolean): boolean[] {
  const types = config.get('layer_types', z.array(z.string()).length(count).nullable(), null);
  const unknown = types?.find((type) => type !== 'full_attention' && type !== 'sliding_attention');
  if (unknown !== undefined) throw unsupported('layer_types', unknown);
  return Array.from({ length: count }, (_, i) => (types ? types[i] === 'sliding_attention' : rule(i)));
}
