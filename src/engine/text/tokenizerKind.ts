import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { CheckpointError } from '../checkpointError';
import { readOptionalJson, readTokenizerConfig } from './tokenizerFiles';

export const definitionFile = 'tokenizer.json';

/** Older checkpoints have only these. Many tokenizers use the same names for files that mean other things. */
const vocabularyFiles = { wordPiece: ['vocab.txt'], byteLevel: ['vocab.json', 'merges.txt'] };

/** The tokenizers that Python sets up from tokenizer_config.json. Any `other` is all in its tokenizer.json. */
export type TokenizerKind = keyof typeof vocabularyFiles | 'llama' | 'other';

// Python's classes, without the ending "Tokenizer", and config.json's families, which decide where no class is named.
const classes = {
  wordPiece: ['Bert', 'DistilBert', 'Electra', 'MobileBert', 'ConvBert', 'SqueezeBert'],
  byteLevel: ['Roberta', 'Bart', 'Longformer'],
};
const families = {
  wordPiece: ['bert', 'distilbert', 'electra', 'mobilebert', 'convbert', 'squeezebert'],
  byteLevel: ['roberta', 'bart', 'longformer'],
};

/** These split or clean text with Python code, which a tokenizer.json beside them does not describe. */
const classesInPython = ['BertJapanese', 'Bertweet', 'Phobert', 'Bartpho', 'RoFormer', 'Flaubert', 'XLM'];

/** Of a repository's files, those that its tokenizer may be read from. */
export function tokenizerFilesAmong(names: readonly string[]): string[] {
  if (names.includes(definitionFile)) return [definitionFile];
  return Object.values(vocabularyFiles)
    .flat()
    .filter((name) => names.includes(name));
}

/** Refuses a tokenizer that Assay would misread. It reads no vocabulary, so it is quick. */
export function tokenizerKind(folder: string): TokenizerKind {
  const model = readOptionalJson(folder, 'config.json');
  const family = z.string().safeParse(model.model_type).data;
  const named = z
    .string()
    .safeParse(readTokenizerConfig(folder).tokenizer_class ?? model.tokenizer_class).data;
  const name = named?.replace(/Tokenizer(Fast)?$/, '');
  if (name !== undefined && classesInPython.includes(name))
    throw new CheckpointError(
      `Its tokenizer is ${named!}, which splits text with Python code that Assay cannot run. Choose another checkpoint, or label the rows in Python and evaluate that column with model.column.`,
    );

  const has = (file: string) => existsSync(path.join(folder, file));
  const kind = (['wordPiece', 'byteLevel'] as const).find((kind) => {
    if (name !== undefined) return classes[kind].includes(name);
    return family === undefined ? vocabularyFiles[kind].every(has) : families[kind].includes(family);
  });
  // Mistral and Phi-3 name Llama's class too, but for them Python takes tokenizer.json as it is.
  if (has(definitionFile)) return kind ?? (name === 'Llama' && family === 'llama' ? 'llama' : 'other');
  if (kind && vocabularyFiles[kind].every(has)) return kind;
  const tokenizer = named ?? `that of the family "${String(family)}"`;
  const cause = kind
    ? `which needs ${vocabularyFiles[kind].join(' and ')}`
    : 'whose vocabulary files Assay cannot read';
  throw new CheckpointError(
    `It has no ${definitionFile}, and its tokenizer is ${tokenizer}, ${cause}. Save the tokenizer again with a current transformers library, and use that folder if it then has a ${definitionFile}. Otherwise choose another checkpoint.`,
  );
}
