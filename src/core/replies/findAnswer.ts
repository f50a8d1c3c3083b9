import type { Label } from '../data/labels';
import { literalPattern } from '../names';
import type { Span } from '../source';

export interface Found extends Span {
  label: string;
}

/** A text in one case and spelling, with the place in the original that each of its characters came from. */
interface Plain {
  text: string;
  starts?: number[];
  ends?: number[];
}

export function plainOf(original: string): Plain {
  if (/^[ -~\n\t]*$/.test(original)) return { text: original.toLowerCase() };
  const plain = { text: '', starts: [] as number[], ends: [] as number[] };
  for (const { 0: letter, index } of original.matchAll(/\P{M}\p{M}*|\p{M}+/gu)) {
    const form = letter
      .normalize('NFKC')
      .toUpperCase()
      .toLowerCase()
      .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
      .replace(/[‐‑−]/g, '-')
      .replaceAll('’', "'");
    plain.text += form;
    for (let i = 0; i < form.length; i++)
      [plain.starts, plain.ends].forEach((ends, side) => ends.push(index + side * letter.length));
  }
  return plain;
}

// Scripts without spaces have no word edges to check, and Korean joins its endings on.
const unspaced = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Hangul}';
const wordLetter = `(?:(?![${unspaced}])[\\p{L}\\p{N}\\p{M}])`;
const gap = '[\\s_\\-*\\\\]';
// "non-spam", "is not a bug" and their Chinese and Korean kin do not give that answer.
const negation = new RegExp(
  `(?:(?:\\b(?:not|non)|n't)[ _\\-*\\\\]{1,6}(?:(?:at all|really|very|quite|entirely|particularly|necessarily|directly) )?(?:an? )?["'\`*“]{0,3}|[不非没无未불]是?)$`,
);

// Nor do "Spam: no" and "Spam? False.". In "Billing: no refund came", the denial is of something else.
const denial = /^["'`*_”]* ?[:?=][ "'`*_]*(?:no|false)["'`*_]* *(?:$|[\r\n.,;!)])/;

/** An answer's words, with what it has before the first and after the last kept on them, as in "-1". */
const wordsOf = (answer: string) => plainOf(answer.trim()).text.split(/(?<=[^\s_-])[\s_-]+(?=[^\s_-])/);

function patternFor(words: string[]): string {
  const whole = words.join(' ');
  const isWordy = (edge: string) => new RegExp(edge, 'u').test(whole);
  const body = words.map(literalPattern).join(`${gap}+`);
  if (/^[-+]?\d+(\.\d+)?$/.test(whole)) {
    const zeros = whole.includes('.') ? '0*' : '(?:\\.0+)?';
    return `(?<!${wordLetter}|-|\\d[.,])${body}${zeros}(?!${wordLetter}|[.,]\\d)`;
  }
  const before = isWordy(`^${wordLetter}`) ? `(?<!${wordLetter}(?:[-']|\\\\?_)?)` : '';
  const after = isWordy(`${wordLetter}$`) ? `(?!(?:[-']|\\\\?_)?${wordLetter})` : '';
  return before + body + after;
}

export type AnswerFinder = (text: string, isCutOff?: boolean) => Found | undefined;

/** Finds the first answer that stands as whole words, the longest first. A text that `isCutOff` may end mid-answer. */
export function answerFinder(labels: readonly Label[]): AnswerFinder {
  const spellings = new Map<string, { words: string[]; owners: { label: string; answer: string }[] }>();
  for (const { name, answers } of labels) {
    for (const answer of answers) {
      const words = wordsOf(answer);
      const spelling = spellings.get(words.join(' ')) ?? { words, owners: [] };
      spellings.set(words.join(' '), spelling);
      spelling.owners.push({ label: name, answer });
    }
  }
  const candidates = [...spellings]
    .filter(([key]) => key !== '')
    .sort(([a], [b]) => b.length - a.length)
    .map(([key, { words, owners }]) => ({
      key,
      owners,
      opening: words[0]!,
      source: patternFor(words),
      pattern: undefined as RegExp | undefined,
    }));

  return (original, isCutOff = false) => {
    const { text, starts, ends } = plainOf(original);
    const spanOf = (from: number, to: number) => ({
      start: starts?.[from] ?? from,
      end: ends?.[to - 1] ?? to,
    });
    // A shorter answer inside a negated one is negated too.
    const negated: [number, number][] = [];
    let best: (Found & { from: number }) | undefined;
    for (const candidate of candidates.filter(({ opening }) => text.includes(opening))) {
      // Made only when needed, since a pattern with these classes of letters takes a millisecond.
      for (const { 0: match, index } of text.matchAll(
        (candidate.pattern ??= new RegExp(candidate.source, 'gu')),
      )) {
        if (best && index >= best.from) break;
        const span = spanOf(index, index + match.length);
        const label = ownerOf(candidate.owners, original, span);
        if (label === undefined || negated.some(([from, to]) => from <= index && index < to)) continue;
        const end = index + match.length;
        if (negation.test(text.slice(Math.max(0, index - 32), index)) || denial.test(text.slice(end))) {
          negated.push([index, end]);
          continue;
        }
        best = { ...span, label, from: index };
      }
    }
    if (!best) return undefined;
    const { from, ...found } = best;
    const rest = wordsOf(text.slice(from)).join(' ');
    const mayGoOn = ({ key, owners }: (typeof candidates)[number]) =>
      key.length > rest.length && key.startsWith(rest) && owners[0]!.label !== found.label;
    return isCutOff && candidates.some(mayGoOn) ? undefined : found;
  };
}

/** Letter case decides between two labels that are spelt alike, and tells the answer "A" from the word "a". */
function ownerOf(
  owners: { label: string; answer: string }[],
  text: string,
  { start, end }: Span,
): string | undefined {
  const written = text.slice(start, end);
  const [first] = owners as [(typeof owners)[number]];
  if (owners.some(({ label }) => label !== first.label))
    return owners.find(({ answer }) => answer === written)?.label;
  const isWord =
    /^[a-z]$/.test(written) && written !== first.answer && /^ \p{L}/u.test(text.slice(end, end + 3));
  return isWord ? undefined : first.label;
}
