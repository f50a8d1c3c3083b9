import { isTrue, itemsOf, longestPrompt, textOf, tooLong, type Value } from './values';

interface Filter {
  mostArguments: number;
  apply(value: Value, ...given: Value[]): Value;
}

export const filters = new Map<string, Filter>([
  [
    'default',
    {
      mostArguments: 2,
      apply: (value, fallback = '', alsoIfEmpty) =>
        value === undefined || (isTrue(alsoIfEmpty) && !isTrue(value)) ? fallback : value,
    },
  ],
  ['upper', { mostArguments: 0, apply: (value) => textOf(value).toUpperCase() }],
  ['lower', { mostArguments: 0, apply: (value) => textOf(value).toLowerCase() }],
  ['trim', { mostArguments: 0, apply: (value) => textOf(value).trim() }],
  [
    'join',
    { mostArguments: 1, apply: (value, separator) => join(itemsOf(value).map(textOf), textOf(separator)) },
  ],
  [
    'length',
    { mostArguments: 0, apply: (value) => (typeof value === 'string' ? [...value] : itemsOf(value)).length },
  ],
]);

function join(texts: string[], separator: string): string {
  if (texts.reduce((length, text) => length + text.length + separator.length, 0) > longestPrompt)
    throw tooLong();
  return texts.join(separator);
}
