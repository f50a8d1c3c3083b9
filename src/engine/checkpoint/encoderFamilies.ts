import * as z from 'zod';
import type { Config } from './config';
import { activations, ropeParameters, windowedLayers } from './decoderSpec';
import { readClasses, type EncoderNames, type EncoderSpec } from './encoderSpec';
import { readRope } from './rope';

const bertKeys = {
  hidden: 'hidden_size',
  heads: 'num_attention_heads',
  feedForward: 'intermediate_size',
  layers: 'num_hidden_layers',
  activation: 'hidden_act',
};

/** What the families share, under each one's keys. */
function classic(config: Config, names: EncoderNames, keys = bertKeys): EncoderSpec {
  if (names.positions) config.choice('position_embedding_type', { absolute: true }, 'absolute');
  return {
    kind: 'encoder',
    hidden: config.count(keys.hidden),
    heads: config.count(keys.heads),
    feedForward: config.count(keys.feedForward),
    vocabulary: config.count('vocab_size'),
    contextLength: config.count('max_position_embeddings', 512),
    classes: readClasses(config),
    names,
    layers: Array.from({ length: config.get(keys.layers, z.int().positive().max(1024)) }, () => ({
      windowed: false,
      rope: null,
    })),
    reach: null,
    ropes: [],
    firstPosition: 0,
    tokenTypes: names.types ? config.count('type_vocab_size', 2) : 0,
    activation: config.choice(keys.activation, activations, 'gelu'),
    normEpsilon: config.number('layer_norm_eps', 1e-12),
    isModern: false,
    biases: { norm: true, attention: true, feedForward: true, dense: true },
    pooling: 'first',
    denseActivation: 'Tanh',
  };
}

function bertNames(prefix: string, dense: string, classifier: string): EncoderNames {
  return {
    words: `${prefix}.embeddings.word_embeddings`,
    positions: `${prefix}.embeddings.position_embeddings`,
    types: `${prefix}.embeddings.token_type_embeddings`,
    embeddingNorm: `${prefix}.embeddings.LayerNorm`,
    layer: `${prefix}.encoder.layer`,
    queryKeyValue: ['attention.self.query', 'attention.self.key', 'attention.self.value'],
    attentionOutput: 'attention.output.dense',
    attentionNorm: 'attention.output.LayerNorm',
    up: 'intermediate.dense',
    down: 'output.dense',
    feedForwardNorm: 'output.LayerNorm',
    dense,
    classifier,
  };
}

function bert(config: Config): EncoderSpec {
  return classic(config, bertNames('bert', 'bert.pooler.dense', 'classifier'));
}

function roberta(config: Config): EncoderSpec {
  const spec = classic(config, bertNames('roberta', 'classifier.dense', 'classifier.out_proj'));
  const firstPosition = config.get('pad_token_id', z.int().nonnegative(), 1) + 1;
  return { ...spec, firstPosition, contextLength: spec.contextLength - firstPosition };
}

function distilbert(config: Config): EncoderSpec {
  const names: EncoderNames = {
    ...bertNames('distilbert', 'pre_classifier', 'classifier'),
    types: undefined,
    layer: 'distilbert.transformer.layer',
    queryKeyValue: ['attention.q_lin', 'attention.k_lin', 'attention.v_lin'],
    attentionOutput: 'attention.out_lin',
    attentionNorm: 'sa_layer_norm',
    up: 'ffn.lin1',
    down: 'ffn.lin2',
    feedForwardNorm: 'output_layer_norm',
  };
  const keys = {
    hidden: 'dim',
    heads: 'n_heads',
    feedForward: 'hidden_dim',
    layers: 'n_layers',
    activation: 'activation',
  };
  // Left by conversion from BERT. DistilBERT reads `activation`.
  config.ignore('hidden_act');
  return { ...classic(config, names, keys), normEpsilon: 1e-12, denseActivation: 'Relu' };
}

function modernbert(config: Config): EncoderSpec {
  const names: EncoderNames = {
    words: 'model.embeddings.tok_embeddings',
    embeddingNorm: 'model.embeddings.norm',
    layer: 'model.layers',
    queryKeyValue: ['attn.Wqkv'],
    attentionOutput: 'attn.Wo',
    attentionNorm: 'attn_norm',
    up: 'mlp.Wi',
    down: 'mlp.Wo',
    feedForwardNorm: 'mlp_norm',
    finalNorm: 'model.final_norm',
    dense: 'head.dense',
    denseNorm: 'head.norm',
    classifier: 'classifier',
  };
  config.ignore('sparse_prediction', 'sparse_pred_ignore_index', 'decoder_bias', 'deterministic_flash_attn');
  // Left by training code that began as BERT's. ModernBERT's positions are always rope.
  config.ignore('position_embedding_type', 'hidden_act');
  const spec = classic(config, names, { ...bertKeys, activation: 'hidden_activation' });
  const every = config.count('global_attn_every_n_layers', 3);
  const rope = (kind: 'full_attention' | 'sliding_attention', theta: number) =>
    readRope(config, ropeParameters(config, kind), { theta, headSize: spec.hidden / spec.heads });
  return {
    ...spec,
    contextLength: config.count('max_position_embeddings', 8192),
    layers: windowedLayers(config, spec.layers.length, (layer) => layer % every !== 0).map((windowed) => ({
      windowed,
      rope: windowed ? 1 : 0,
    })),
    reach: Math.floor(config.count('local_attention', 128) / 2),
    ropes: [
      rope('full_attention', config.number('global_rope_theta', 160_000)),
      rope('sliding_attention', config.number('local_rope_theta', 10_000)),
    ],
    normEpsilon: config.number('norm_eps', 1e-5),
    isModern: true,
    biases: {
      norm: config.flag('norm_bias'),
      attention: config.flag('attention_bias'),
      feedForward: config.flag('mlp_bias'),
      dense: config.flag('classifier_bias'),
    },
    pooling: config.choice<EncoderSpec['pooling']>(
      'classifier_pooling',
      { cls: 'first', mean: 'mean' },
      'cls',
    ),
    denseActivation: config.choice('classifier_activation', activations, 'gelu'),
  };
}

/** By config.json's `model_type`. */
export const encoderFamilies = new Map<string, (config: Config) => EncoderSpec>([
  ['bert', bert],
  ['distilbert', distilbert],
  ['roberta', roberta],
  ['xlm-roberta', roberta],
  ['modernbert', modernbert],
]);
