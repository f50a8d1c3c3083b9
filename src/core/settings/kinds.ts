import * as z from 'zod';
import { count } from '../format';

// The kinds of value that a setting can have, each with its message. YAML's scalars all arrive as text.
// The messages for an unknown key or choice are in issues.ts, since zod's issues cannot carry the name that is suggested.

export function group<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, `must be a map with keys such as ${Object.keys(shape)[0]!}`);
}

export const text = z
  .string({
    error: ({ input }) =>
      input === undefined ? 'is missing. Add it' : 'must be one piece of text. Put it in single quotes',
  })
  .min(1, 'must not be empty');

/** One item stands for a list of it. */
export function listOf<Item extends z.ZodType>(item: Item, noun: string, least = 1) {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(item, `must be a ${noun} or a list of ${noun}s`).min(least, 'must not be empty'),
  );
}

export const texts = listOf(text, 'name');
export const cell = z.string('must be one piece of text');

export function number(check: (value: number) => boolean, message: string) {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\d*\.?\d+$/.test(value) ? Number(value) : value),
    z.number(message).refine(check, message),
  );
}

export function wholeNumber(least: number, most?: number) {
  const message = `must be a whole number, ${most ? `from ${least} to ${count(most)}` : `${least} or more`}`;
  return number(
    (value) => Number.isSafeInteger(value) && value >= least && value <= (most ?? value),
    message,
  );
}

export const truthValues = new Map([
  ['true', true],
  ['false', false],
  ['on', true],
  ['off', false],
]);

export const trueOrFalse = z.preprocess(
  (value) => (typeof value === 'string' ? (truthValues.get(value.toLowerCase()) ?? value) : value),
  z.boolean('must be true or false'),
);

export const oneOf = z.enum;
