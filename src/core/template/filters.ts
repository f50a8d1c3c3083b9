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
        'Replaces a missing value, as in `default("none")`. `default("none", true)` also replaces an empty value.',
      parameters: ['default_value', 'boolean'],
      apply: (value, fallback = '', alsoIfEmpty) =>
        value === undefined || (isTrue(alsoIfEmpty) && !isTrue(value)) ? fallback : value,
    },
  ],
  [
    'upper',
    { meaning: 'Converts to upper case.', parameters: [], apply: (value) => textOf(value).toUpperCase() },
  ],
  [
    'lower',
    { meaning: 'Converts to lower case.', parameters: [], apply: (value) => textOf(value).toLowerCase() },
  ],
  [
    'trim',
    {
      meaning: 'Removes the white space at both ends.',
      parameters: [],
      apply: (value) => textOf(value).trim(),
    },
  ],
  [
    'join',
    {
      meaning: 'Joins the items of a list into one text, as in `join(", ")`.',
      parameters: ['d'],
      apply: (value, separator) => join(itemsOf(value).map(textOf), textOf(separator)),
    },
  ],
  [
    'length',
    {
      meaning: 'Counts the items of a list, or the characters of a text.',
      parameters: [],
      apply: (value) => (typeof value === 'string' ? [...value] : itemsOf(value)).length,
    },
  ],
  [
    'truncate',
    {
      meaning:
        'Cuts a long text to about this many characters, as in `truncate(2000)`. It cuts at a space, and adds `...`.',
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
