import type { Label } from '../data/labels';
import { literalPattern } from '../names';
import { nameOf, plainOf } from './plainText';

// Scripts without spaces have no word edges to check.
const unspaced = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
const wordLetter = `(?:(?![${unspaced}])[\\p{L}\\p{N}\\p{M}])`;
const wordEdge = `(?!(?<=${wordLetter})${wordLetter})`;
// Markdown may stand between an answer's words, as in "**Not** relevant" and "not\_relevant".
const gap = '[ _*\\\\–-]{1,6}';
const gaps = new RegExp(`(?<=[^\\s_*\\\\–-])${gap}(?=[^\\s_*\\\\–-])`, 'u');
const isNumber = (text: string) => /^[-+]?\d+(\.\d+)?$/.test(text);

/** The same for all spellings of one answer. */
function keyOf(plain: string): string {
  return isNumber(plain)
    ? plain.replace(/^\+|\.0+$|(?<=\.\d{0,20}[1-9])0+$/g, '')
    : plain.split(gaps).join(' ');
}

/** What a reply is read for: the labels' answers, and the names under which it may give one. */
export class Vocabulary {
  /** The gold columns' names, as `nameOf` gives them. */
  readonly goldNames: string[];
  /** The highest answer, if all are numbers. */
  readonly top: number | undefined;
  /** Finds answers in plain text, the longest first. It also finds other numbers, and a restated scale as `scale`. */
  readonly pattern: RegExp;
  private readonly owners = new Map<string, { label: string; answer: string }[]>();

  constructor(labels: readonly Label[], goldColumns: readonly string[] = []) {
    this.goldNames = [
      ...new Set(goldColumns.flatMap((name) => [name, name.split('.').at(-1)!]).map(nameOf)),
    ].filter(Boolean);
    for (const { name: label, answers } of labels) {
      for (const answer of answers) {
        const key = keyOf(plainOf(answer.trim()).text);
        if (key) this.owners.set(key, [...(this.owners.get(key) ?? []), { label, answer }]);
      }
    }
    const keys = [...this.owners.keys()].sort((a, b) => b.length - a.length);
    const numbers = keys.filter(isNumber).map(Number);
    const isScale = labels.every(({ answers }) =>
      answers.some((answer) => isNumber(plainOf(answer.trim()).text)),
    );
    this.top = isScale ? Math.max(...numbers) : undefined;
    const forms = [
      ...(isScale ? [`(?<scale>${scalePattern(Math.min(...numbers), this.top!)})`] : []),
      ...keys.filter((key) => !isNumber(key)).map((key) => key.split(' ').map(literalPattern).join(gap)),
      `(?:(?<!${wordLetter})[-+])?(?<!\\d[.,]?)(?=(?<number>\\.?\\d+(?:[.,]\\d+){0,9}))\\k<number>`,
    ];
    this.pattern = new RegExp(`${wordEdge}(?:${forms.join('|')})${wordEdge}`, 'gu');
  }

  /** Letter case and marks decide only between two labels that are otherwise spelt alike. */
  labelOf(plain: string, written = plain): string | undefined {
    const owners = this.owners.get(keyOf(plain));
    if (owners?.every(({ label }) => label === owners[0]!.label)) return owners[0]!.label;
    return owners?.find(({ answer }) => answer.normalize() === written.normalize())?.label;
  }

  /** Whether a plain text is the beginning of an answer of some other label. */
  beginsOther(plain: string, label: string): boolean {
    const begun = plain
      .split(gaps)
      .join(' ')
      .replace(/[ _-]$/, ' ');
    return [...this.owners].some(
      ([key, owners]) =>
        key.length > begun.length && key.startsWith(begun) && owners.some((owner) => owner.label !== label),
    );
  }
}

/** As in "1 to 5", "between 1 and 5" and "out of 5". */
function scalePattern(least: number, most: number): string {
  const [low, high] = [least, most].map((end) => literalPattern(String(end))) as [string, string];
  return `(?:between ${low} and |${low} (?:to|through) |${low} ?[-–] ?|out of |(?<=\\d[*_\\]]{0,2} ?)/ ?)\\+?${high}(?:\\.0)?(?![.,]?\\d)|${high}[ -](?:point|star) scale`;
}
