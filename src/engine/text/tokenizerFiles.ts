import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { jsonObject, readJson } from '../checkpoint/json';

export const addedTokenSchema = z.looseObject({ content: z.string(), special: z.boolean().default(false) });

const step = z.looseObject({ type: z.string() }).nullish();

export const definitionSchema = z.looseObject({
  added_tokens: z.array(addedTokenSchema.extend({ id: z.int() })).default([]),
  normalizer: step,
  pre_tokenizer: step,
  model: z.looseObject({}),
});

/** The contents of a tokenizer.json. */
export type TokenizerDefinition = z.infer<typeof definitionSchema>;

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
