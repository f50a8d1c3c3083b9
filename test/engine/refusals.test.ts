import { truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readSpec } from '../../src/engine/checkpoint/spec';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import { build, referenceModel } from '../support/reference';

test.each<[object, RegExp]>([
  [{ model_type: 'mamba' }, /family is "mamba"/],
  [{ rope_scaling: { rope_type: 'yarn', factor: 4 } }, /"yarn"/],
  [{ hidden_act: 'relu2' }, /hidden_act to "relu2"/],
  [{ quantization_config: { quant_method: 'awq' } }, /quantization_config/],
  [{ attn_logit_softcapping: 50 }, /attn_logit_softcapping/],
  [{ rope_interleaved: true }, /rope_interleaved/],
  [{ architectures: ['LlamaForSequenceClassification'] }, /LlamaForSequenceClassification/],
  [{ hidden_size: 'wide' }, /hidden_size/],
  [{ intermediate_size: 65 }, /down_proj\.weight has shape \[96, 64\], but config.json calls for \[96, 65\]/],
  [{ num_hidden_layers: 1 }, /holds the tensor model\.layers\.1/],
  [{ attention_bias: true }, /lacks the tensor .*bias/],
])('a config with %j is refused', async (change, message) => {
  await expect(build(alteredCheckpoint('llama', { 'config.json': change }), 'float32')).rejects.toThrow(
    message,
  );
});

test.each<[string, object, RegExp]>([
  ['bert', { position_embedding_type: 'relative_key' }, /position_embedding_type/],
  ['bert', { architectures: ['BertForMaskedLM'] }, /fine-tuned to classify/],
  ['bert', { problem_type: 'multi_label_classification' }, /problem_type/],
  ['bert', { add_cross_attention: true }, /add_cross_attention/],
  ['roberta', { attention_window: [512, 512] }, /attention_window/],
  ['llama', { sliding_window: 16 }, /sliding_window/],
  ['llama', { layer_types: ['sliding_attention'] }, /layer_types/],
  ['llama', { layer_norm_eps: 0.5 }, /layer_norm_eps/],
  ['roberta', { is_decoder: true }, /is_decoder/],
  ['gemma3', { use_bidirectional_attention: true }, /use_bidirectional_attention/],
  ['gemma3', { layer_types: ['chunked_attention'] }, /layer_types/],
])('%s with %j is refused', async (name, change, message) => {
  await expect(build(alteredCheckpoint(name, { 'config.json': change }), 'float32')).rejects.toThrow(message);
});

test.each<[string, object]>([
  [
    'bert',
    {
      directionality: 'bidi',
      pooler_fc_size: 768,
      pooler_num_attention_heads: 12,
      pooler_num_fc_layers: 3,
      pooler_size_per_head: 128,
      pooler_type: 'first_token_transform',
    },
  ],
  ['bert', { sbert_ce_default_activation_function: 'torch.nn.Identity', summary_activation: 'tanh' }],
  ['roberta', { attn_implementation: 'sdpa', output_past: true, gradient_checkpointing: true }],
  ['distilbert', { hidden_act: 'gelu', tie_weights_: true, sinusoidal_pos_embds: true }],
  ['modernbert', { position_embedding_type: 'sans_pos', hidden_act: 'gelu' }],
  ['llama', { use_flash_attention: true, max_window_layers: 2, sliding_window: 4096, layer_norm_eps: 2e-3 }],
  ['granite', { layer_types: ['full_attention', 'full_attention'], original_max_position_embeddings: 4096 }],
])('%s with %j, which changes nothing, is read as without it', (name, change) => {
  expect(readSpec(alteredCheckpoint(name, { 'config.json': change }))).toEqual(
    readSpec(referenceModel(name)),
  );
});

test('weights that are cut off, or whose header lies, are refused', async () => {
  const folder = alteredCheckpoint('llama');
  truncateSync(path.join(folder, 'model.safetensors'), 100_000);
  await expect(build(folder, 'int8')).rejects.toThrow(/ends after the file does/);
  writeFileSync(path.join(folder, 'model.safetensors'), Buffer.alloc(64, 255));
  await expect(build(folder, 'int8')).rejects.toThrow(/header does not fit/);
});

test('an index that points outside its folder is refused', async () => {
  const index = { weight_map: { x: '../other.safetensors' } };
  const folder = alteredCheckpoint('llama3-rope', { 'model.safetensors.index.json': index });
  await expect(build(folder, 'int8')).rejects.toThrow(/no safetensors file in its folder/);
});
