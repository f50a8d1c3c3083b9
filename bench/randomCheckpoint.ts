import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import tokenizer from '../test/fixtures/models/llama/tokenizer.json';
import tokenizerConfig from '../test/fixtures/models/llama/tokenizer_config.json';

export const trueShapes = {
  'Phi-3-mini': {
    model_type: 'phi3',
    hidden_size: 3072,
    num_key_value_heads: 32,
    intermediate_size: 8192,
    vocab_size: 32_064,
    sliding_window: 2047,
  },
  'Mistral-7B': {
    model_type: 'mistral',
    hidden_size: 4096,
    num_key_value_heads: 8,
    intermediate_size: 14_336,
    vocab_size: 32_768,
    sliding_window: null,
  },
};

const heads = 32;

/** Writes a checkpoint of a published model's shape, with random bf16 weights and the tests' byte tokenizer. */
export function writeRandomCheckpoint(
  folder: string,
  shape: (typeof trueShapes)[keyof typeof trueShapes],
  layers = 32,
): void {
  const { hidden_size: hidden, intermediate_size: inner, vocab_size: vocabulary } = shape;
  const keys = (hidden / heads) * shape.num_key_value_heads;
  const projections: Record<string, number> =
    shape.model_type === 'phi3'
      ? { 'self_attn.qkv': hidden + 2 * keys, 'mlp.gate_up': 2 * inner }
      : {
          'self_attn.q': hidden,
          'self_attn.k': keys,
          'self_attn.v': keys,
          'mlp.gate': inner,
          'mlp.up': inner,
        };
  const tensors = new Map([
    ['model.embed_tokens', [vocabulary, hidden]],
    ['model.norm', [hidden]],
    ['lm_head', [vocabulary, hidden]],
  ]);
  for (let layer = 0; layer < layers; layer++) {
    const add = (name: string, ...dims: number[]) => tensors.set(`model.layers.${layer}.${name}`, dims);
    for (const [name, width] of Object.entries<number>({ ...projections, 'self_attn.o': hidden }))
      add(`${name}_proj`, width, hidden);
    add('mlp.down_proj', hidden, inner);
    add('input_layernorm', hidden);
    add('post_attention_layernorm', hidden);
  }

  let end = 0;
  const entries = [...tensors].map(([name, dims]) => {
    const offsets = [end, (end += dims.reduce((a, b) => a * b, 2))];
    return [`${name}.weight`, { dtype: 'BF16', shape: dims, data_offsets: offsets }] as const;
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const file = path.join(folder, 'model.safetensors');
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    file,
    Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer), header]),
  );

  // No two matrices are equal, since ONNX Runtime would store equal ones once, and the memory would look small.
  let state = 1;
  for (const dims of tensors.values()) {
    const pairs = new Uint32Array(dims.reduce((a, b) => a * b) / 2);
    for (let i = 0; i < pairs.length; i++) {
      state ^= state << 13;
      state ^= state >>> 17;
      state ^= state << 5;
      // A norm's gains are 1. A weight has a random sign, and a size from 1/128 to 1/32.
      pairs[i] = dims.length === 1 ? 0x3f803f80 : (state & 0x80ff80ff) | 0x3c003c00;
    }
    appendFileSync(file, new Uint8Array(pairs.buffer));
  }

  const config = {
    ...shape,
    num_hidden_layers: layers,
    num_attention_heads: heads,
    max_position_embeddings: 4096,
  };
  for (const [name, content] of Object.entries({ config, tokenizer, tokenizer_config: tokenizerConfig }))
    writeFileSync(path.join(folder, `${name}.json`), JSON.stringify(content));
}

/** Like the SNIPS prompt in tokens, since the byte tokenizer has one for each letter: a shared part, short rows and seven answers. */
export function fewShotRequest(rows: number, sharedTokens = 400) {
  const system = 'Name the intent of the request. '.repeat(sharedTokens).slice(0, sharedTokens);
  const lettersOf = (row: number) => createHash('sha256').update(String(row)).digest('base64url');
  const prompts = Array.from({ length: rows }, (_, row) => [
    { role: 'system', content: system },
    { role: 'user', content: lettersOf(row).slice(0, 12 + (row % 17)) },
  ]);
  return { prompts, typicalPrompts: prompts.slice(0, 32), answers: Array.from('abcdefgABCDEFG') };
}
