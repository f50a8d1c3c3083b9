import { isTrue, itemsOf, longestPrompt, textOf, tooLong, type Value } from './values';

interface Filter {
  /** Markdown. */
  meaning: string;
  mostArguments: number;
  apply(value: Value, ...given: Value[]): Value;
}

export const filters = new Map<string, Filter>([
  [
    'default',
    {
      meaning:
        'Another value for a missing one: `default("none")`. With `true` after it, for an empty one too.',
      mostArguments: 2,
      apply: (value, fallback = '', alsoIfEmpty) =>
        value === undefined || (isTrue(alsoIfEmpty) && !isTrue(value)) ? fallback : value,
    },
  ],
  ['upper', { meaning: 'In upper case.', mostArguments: 0, apply: (value) => textOf(value).toUpperCase() }],
  ['lower', { meaning: 'In lower case.', mostArguments: 0, apply: (value) => textOf(value).toLowerCase() }],
  [
    'trim',
    {
      meaning: 'Without the white space at its ends.',
      mostArguments: 0,
      apply: (value) => textOf(value).trim(),
    },
  ],
  [
    'join',
    {
      meaning: 'A list as one text: `join(", ")`.',
      mostArguments: 1,
      apply: (value, separator) => join(itemsOf(value).map(textOf), textOf(separator)),
    },
  ],
  [
    'length',
    {
      meaning: 'How many items a list has, or how many characters a text.',
      mostArguments: 0,
      apply: (value) => (typeof value === 'string' ? [...value] : itemsOf(value)).length,
    },
  ],
]);

function join(texts: string[], separator: string): string {
  if (texts.reduce((length, text) => length + text.length + separator.length, 0) > longestPrompt)
    throw tooLong();
  return texts.join(separator);
}
