import * as z from 'zod';
import { count } from '../format';
import { quote, suggest } from '../names';

// The kinds of value that a setting can have, each with its message. YAML's scalars all arrive as text.

/** A group of settings. Its message for an unknown key is about the first, which is where the error is placed. */
export function group<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code !== 'unrecognized_keys')
        return `must be a map with keys such as ${Object.keys(shape)[0]!}`;
      return `Unknown setting ${quote(issue.keys[0]!)}. ${suggest(issue.keys[0]!, Object.keys(shape), 'settings here')}`;
    },
  });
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

const truthValues = new Map([
  ['true', true],
  ['false', false],
  ['on', true],
  ['off', false],
]);

export const trueOrFalse = z.preprocess(
  (value) => (typeof value === 'string' ? (truthValues.get(value.toLowerCase()) ?? value) : value),
  z.boolean('must be true or false'),
);

export function oneOf<const Values extends readonly [string, ...string[]]>(values: Values) {
  return z.enum(values, {
    error: ({ input }) => `cannot be ${quote(String(input))}. ${suggest(String(input), values, 'choices')}`,
  });
}
