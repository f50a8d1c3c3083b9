import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { jsonObject, readJson } from '../checkpoint/json';

const definitionSchema = z.looseObject({
  added_tokens: z
    .array(z.looseObject({ id: z.int(), content: z.string(), special: z.boolean() }))
    .default([]),
  model: z.looseObject({}),
});

/** The contents of a tokenizer.json. */
export type TokenizerDefinition = z.infer<typeof definitionSchema>;

/** Any one of these sets of files describes a tokenizer. The first is preferred. */
export const tokenizerFileSets = [['tokenizer.json'], ['vocab.txt'], ['vocab.json', 'merges.txt']];

export function readOptionalJson(folder: string, name: string): Record<string, unknown> {
  const file = path.join(folder, name);
  return existsSync(file) ? readJson(jsonObject, file) : {};
}

export function readTokenizerConfig(folder: string): Record<string, unknown> {
  const config = {
    ...readOptionalJson(folder, 'special_tokens_map.json'),
    ...readOptionalJson(folder, 'tokenizer_config.json'),
  };
  // A token may be an object with its flags, of which the library accepts only one spelling.
  const token = z.object({ content: z.string() });
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key, token.safeParse(value).data?.content ?? value]),
  );
}

/** Older classifiers have no tokenizer.json, only BERT's vocabulary, or RoBERTa's with its merges. */
export function readTokenizerDefinition(
  folder: string,
  config: Record<string, unknown>,
): TokenizerDefinition {
  const inFolder = (name: string) => path.join(folder, name);
  if (existsSync(inFolder('tokenizer.json'))) return readJson(definitionSchema, inFolder('tokenizer.json'));
  const lines = (name: string) =>
    readFileSync(inFolder(name), 'utf8')
      .replace(/\r?\n$/, '')
      .split(/\r?\n/);
  const added = z.record(z.string(), z.int()).parse(readOptionalJson(folder, 'added_tokens.json'));
  const addedTokens = (vocab: Record<string, number>, special: string[]) => [
    ...special
      .filter((content) => content in vocab)
      .map((content) => ({ id: vocab[content]!, content, special: true })),
    ...Object.entries(added).map(([content, id]) => ({ id, content, special: false })),
  ];

  if (existsSync(inFolder('vocab.txt'))) {
    const vocab = Object.fromEntries(lines('vocab.txt').map((token, id) => [token, id]));
    return {
      added_tokens: addedTokens(vocab, ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]']),
      normalizer: {
        type: 'BertNormalizer',
        clean_text: true,
        handle_chinese_chars: config.tokenize_chinese_chars ?? true,
        strip_accents: config.strip_accents ?? null,
        lowercase: config.do_lower_case ?? true,
      },
      pre_tokenizer: { type: 'BertPreTokenizer' },
      post_processor: {
        type: 'BertProcessing',
        cls: ['[CLS]', vocab['[CLS]']],
        sep: ['[SEP]', vocab['[SEP]']],
      },
      decoder: null,
      model: {
        type: 'WordPiece',
        vocab,
        unk_token: '[UNK]',
        continuing_subword_prefix: '##',
        max_input_chars_per_word: 100,
      },
    };
  }

  const vocab = readJson(z.record(z.string(), z.int()), inFolder('vocab.json'));
  const byteLevel = { type: 'ByteLevel', add_prefix_space: config.add_prefix_space ?? false };
  return {
    added_tokens: addedTokens(vocab, ['<s>', '<pad>', '</s>', '<unk>', '<mask>']),
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: { type: 'RobertaProcessing', cls: ['<s>', vocab['<s>']], sep: ['</s>', vocab['</s>']] },
    decoder: byteLevel,
    model: { type: 'BPE', vocab, merges: lines('merges.txt').filter((line) => !line.startsWith('#version')) },
  };
}
