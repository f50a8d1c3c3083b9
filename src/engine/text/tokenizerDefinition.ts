import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readJson, validate } from '../checkpoint/json';
import { addedTokenSchema, definitionSchema, type TokenizerDefinition } from './tokenizerFiles';
import { definitionFile, tokenizerKind, type TokenizerKind } from './tokenizerKind';
import { bertNormalizer, readByteLevel, readWordPiece } from './vocabularyFiles';

type Settings = Record<string, unknown>;

/** The tokenizer that Python's transformers 5 makes of a checkpoint. `config` is its tokenizer_config.json. */
export function readTokenizerDefinition(folder: string, config: Settings): TokenizerDefinition {
  const kind = tokenizerKind(folder);
  const file = path.join(folder, definitionFile);
  const saved = existsSync(file)
    ? readJson(definitionSchema, file)
    : (kind === 'wordPiece' ? readWordPiece : readByteLevel)(folder, config);
  const definition = { ...saved, ...stepsFromConfig(kind, saved, config) };
  return {
    ...definition,
    added_tokens: withListedTokens(definition.added_tokens, config),
    pre_tokenizer: spelledOut(definition.pre_tokenizer),
  };
}

/** Where tokenizer_config.json and tokenizer.json disagree, these classes follow the first. */
function stepsFromConfig(
  kind: TokenizerKind,
  { normalizer, pre_tokenizer, model }: TokenizerDefinition,
  config: Settings,
): Partial<TokenizerDefinition> {
  if (kind === 'wordPiece' && normalizer?.type === 'BertNormalizer')
    return { normalizer: bertNormalizer(config, normalizer) };
  if (
    kind === 'byteLevel' &&
    pre_tokenizer?.type === 'ByteLevel' &&
    typeof config.add_prefix_space === 'boolean'
  )
    return { pre_tokenizer: { ...pre_tokenizer, add_prefix_space: config.add_prefix_space } };
  if (kind !== 'llama' || !model.byte_fallback) return {};
  const prepend_scheme = config.add_prefix_space === false ? 'never' : config.legacy ? 'always' : 'first';
  return {
    normalizer: null,
    pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme, split: false },
    decoder: {
      type: 'Sequence',
      decoders: [
        { type: 'Replace', pattern: { String: '▁' }, content: ' ' },
        { type: 'ByteFallback' },
        { type: 'Fuse' },
        { type: 'Strip', content: ' ', start: prepend_scheme === 'never' ? 0 : 1, stop: 0 },
      ],
    },
  };
}

/** tokenizer_config.json lists added tokens too. It may have more, or say that one swallows the white space after it. */
function withListedTokens(saved: TokenizerDefinition['added_tokens'], config: Settings) {
  const schema = z.object({ added_tokens_decoder: z.record(z.string(), addedTokenSchema).nullish() });
  const listed = validate(schema, config, 'tokenizer_config.json').added_tokens_decoder ?? {};
  const byContent = new Map(saved.map((token) => [token.content, token]));
  for (const [id, token] of Object.entries(listed)) {
    const known = byContent.get(token.content);
    byContent.set(token.content, {
      id: Number(id),
      ...known,
      ...token,
      special: token.special || known?.special === true,
    });
  }
  return [...byContent.values()];
}

/** The tokenizer library here ignores two options of Metaspace: `split`, and the older `add_prefix_space`. */
function spelledOut(step: TokenizerDefinition['pre_tokenizer']): TokenizerDefinition['pre_tokenizer'] {
  if (step?.type !== 'Metaspace') return step;
  const metaspace = step.add_prefix_space === false ? { ...step, prepend_scheme: 'never' } : step;
  if (step.split === false) return metaspace;
  const words = { type: 'Split', pattern: { Regex: '▁[^▁]*|[^▁]+' }, behavior: 'Isolated', invert: false };
  return { type: 'Sequence', pretokenizers: [metaspace, words] };
}
