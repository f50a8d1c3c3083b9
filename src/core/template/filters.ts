import {
  isTrue,
  itemsOf,
  longestPrompt,
  textOf,
  tooLong,
  ValueError,
  wholeNumberOf,
  type Value,
} from './values';

interface Filter {
  /** Markdown. */
  meaning: string;
  /** Their names in Jinja, by which they can be given too. */
  parameters: string[];
  apply(value: Value, ...given: Value[]): Value;
}

export const filters = new Map<string, Filter>([
  [
    'default',
    {
      meaning:
        'Another value for a missing one: `default("none")`. With `true` after it, for an empty one too.',
      parameters: ['default_value', 'boolean'],
      apply: (value, fallback = '', alsoIfEmpty) =>
        value === undefined || (isTrue(alsoIfEmpty) && !isTrue(value)) ? fallback : value,
    },
  ],
  ['upper', { meaning: 'In upper case.', parameters: [], apply: (value) => textOf(value).toUpperCase() }],
  ['lower', { meaning: 'In lower case.', parameters: [], apply: (value) => textOf(value).toLowerCase() }],
  [
    'trim',
    {
      meaning: 'Without the white space at its ends.',
      parameters: [],
      apply: (value) => textOf(value).trim(),
    },
  ],
  [
    'join',
    {
      meaning: 'A list as one text: `join(", ")`.',
      parameters: ['d'],
      apply: (value, separator) => join(itemsOf(value).map(textOf), textOf(separator)),
    },
  ],
  [
    'length',
    {
      meaning: 'How many items a list has, or how many characters a text.',
      parameters: [],
      apply: (value) => (typeof value === 'string' ? [...value] : itemsOf(value)).length,
    },
  ],
  [
    'truncate',
    {
      meaning:
        'A long text cut at a space, with `...` after it: `truncate(2000)`. The number counts characters.',
      parameters: ['length', 'killwords', 'end', 'leeway'],
      apply: (value, length = 255, killWords, end = '...', leeway = 5) =>
        truncate(
          textOf(value),
          wholeNumberOf(length),
          isTrue(killWords),
          textOf(end),
          wholeNumberOf(leeway ?? 5),
        ),
    },
  ],
]);

/** As Jinja's: a text that is at most `leeway` too long stays whole, and `end` counts towards the length. */
function truncate(text: string, length: number, killWords: boolean, end: string, leeway: number): string {
  const room = length - [...end].length;
  if (room < 0 || leeway < 0)
    throw new ValueError(
      '"truncate" needs a length that has room for its ending, and a leeway of 0 or more.',
    );
  // No character takes more than two units, so the rest of a long text need not be looked at.
  const characters = [...text.slice(0, 2 * (length + leeway + 1))];
  if (characters.length <= length + leeway) return text;
  const kept = characters.slice(0, room).join('');
  return (killWords || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + end;
}

function join(texts: string[], separator: string): string {
  if (texts.reduce((length, text) => length + text.length + separator.length, 0) > longestPrompt)
    throw tooLong();
  return texts.join(separator);
}
