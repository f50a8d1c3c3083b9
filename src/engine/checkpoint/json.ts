import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { CheckpointError } from '../checkpointError';

export function validate<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issue = result.error.issues[0]!;
  throw new CheckpointError(`${what} is not valid at "${issue.path.join('.')}": ${issue.message}.`);
}

export function parseJson<T>(schema: z.ZodType<T>, text: string, what: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new CheckpointError(`${what} is not valid JSON. Download or copy the checkpoint again.`);
  }
  return validate(schema, value, what);
}

/** Without the byte order mark that some Windows editors put first. */
export function readText(file: string): string {
  return new TextDecoder().decode(readFileSync(file));
}

export function readJson<T>(schema: z.ZodType<T>, file: string): T {
  return parseJson(schema, readText(file), file);
}

export const jsonObject = z.record(z.string(), z.unknown());
