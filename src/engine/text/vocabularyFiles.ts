import path from 'node:path';
import * as z from 'zod';
import { readJson, readText, validate } from '../checkpoint/json';
import { CheckpointError } from '../checkpointError';
import { readOptionalJson, type TokenizerDefinition } from './tokenizerFiles';

// Older classifiers have no tokenizer.json, only BERT's vocabulary, or RoBERTa's with its merges.

type Vocabulary = Record<string, number>;
type Settings = Record<string, unknown>;

const vocabularySchema = z.record(z.string(), z.int());

/** `usual` gives whatever tokenizer_config.json leaves unsaid. */
export function bertNormalizer(config: Settings, usual: Settings = {}) {
  return {
    type: 'BertNormalizer',
    clean_text: usual.clean_text ?? true,
    handle_chinese_chars: config.tokenize_chinese_chars ?? usual.handle_chinese_chars ?? true,
    strip_accents: config.strip_accents ?? usual.strip_accents ?? null,
    lowercase: config.do_lower_case ?? usual.lowercase ?? true,
  };
}

export function readWordPiece(folder: string, config: Settings): TokenizerDefinition {
  const lines = linesOf(path.join(folder, 'vocab.txt'));
  const vocab = Object.fromEntries(lines.map((token, id) => [token.trimEnd(), id]));
  const usualNames = { cls: '[CLS]', sep: '[SEP]', unk: '[UNK]', pad: '[PAD]', mask: '[MASK]' };
  const { added_tokens, required } = addedTokens(folder, config, vocab, usualNames);
  return {
    added_tokens,
    normalizer: bertNormalizer(config),
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: required('cls'), sep: required('sep') },
    decoder: null,
    model: {
      type: 'WordPiece',
      vocab,
      unk_token: required('unk')[0],
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
    },
  };
}

export function readByteLevel(folder: string, config: Settings): TokenizerDefinition {
  const vocab = readJson(vocabularySchema, path.join(folder, 'vocab.json'));
  const merges = linesOf(path.join(folder, 'merges.txt')).filter((line) => !line.startsWith('#version'));
  const usualNames = { cls: '<s>', sep: '</s>', unk: '<unk>', pad: '<pad>', mask: '<mask>' };
  const { added_tokens, required } = addedTokens(folder, config, vocab, usualNames);
  const byteLevel = { type: 'ByteLevel', add_prefix_space: config.add_prefix_space ?? false };
  return {
    added_tokens,
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: { type: 'RobertaProcessing', cls: required('cls'), sep: required('sep') },
    decoder: byteLevel,
    model: { type: 'BPE', vocab, merges },
  };
}

function linesOf(file: string): string[] {
  return readText(file)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
}

/** The control tokens, under the names that the checkpoint gives them, and the tokens that fine-tuning added. */
function addedTokens<Role extends string>(
  folder: string,
  config: Settings,
  vocab: Vocabulary,
  usualNames: Record<Role, string>,
) {
  const added = validate(
    vocabularySchema,
    readOptionalJson(folder, 'added_tokens.json'),
    'added_tokens.json',
  );
  const nameOf = (role: Role) => z.string().safeParse(config[`${role}_token`]).data ?? usualNames[role];
  const idOf = (content: string) => vocab[content] ?? added[content];
  const controls = (Object.keys(usualNames) as Role[]).map(nameOf);
  return {
    added_tokens: [...new Set([...controls, ...Object.keys(added)])].flatMap((content) => {
      const id = idOf(content);
      return id === undefined ? [] : { id, content, special: controls.includes(content) };
    }),
    required: (role: Role): [string, number] => {
      const id = idOf(nameOf(role));
      if (id !== undefined) return [nameOf(role), id];
      throw new CheckpointError(
        `Its vocabulary lacks the token ${nameOf(role)}, so it may belong to another kind of tokenizer. Check tokenizer_class and ${role}_token in tokenizer_config.json.`,
      );
    },
  };
}
