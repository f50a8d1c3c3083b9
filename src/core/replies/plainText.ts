import type { Span } from '../source';

/** A text in one case and spelling. Each run of white space is one space, or one line break if it has any. */
export interface PlainText {
  text: string;
  /** Where a stretch of `text` came from. */
  originOf(span: Span): Span;
}

// Arabic's vowels, hamza and stretching stroke, and Hebrew's points, are written or left out at will.
const optionalMarks = /\p{Default_Ignorable_Code_Point}|(?=\p{M})[\u0591-\u05c7\u064b-\u065f\u0670]|\u0640/gu;

const twins = new Map(
  Object.entries({
    '-': '‐‑−',
    '–': '‒—―',
    "'": '’‘',
    '"': '“”„',
    ',': '،、',
    '?': '؟',
    ا: 'ٱ',
    ي: 'ی',
    ك: 'ک',
  }).flatMap(([plain, others]) => [...others].map((other) => [other, plain] as const)),
);

function formOf(letter: string): string {
  const form = letter
    .normalize('NFKD')
    .toUpperCase()
    .toLowerCase()
    .replace(optionalMarks, '')
    .replace('i\u0307', 'i')
    // The last hexadecimal digit of an Arabic or Persian digit's code is its value.
    .replace(/[٠-٩۰-۹]/, (digit) => String(digit.charCodeAt(0) % 16));
  return twins.get(form) ?? form;
}

const pieces = /(?<space>[^\S\ufeff]+)|(?<ascii>[!-~]+(?!\p{M}))|[^]\p{M}{0,30}/gu;

export function plainOf(original: string): PlainText {
  if (!/[^ -~\n]|\s\s/.test(original)) return { text: original.toLowerCase(), originOf: (span) => span };
  const [units, starts, ends]: [string[], number[], number[]] = [[], [], []];
  const add = (unit: string, start: number, end: number) => {
    const last = units.at(-1);
    if ((unit === ' ' || unit === '\n') && (last === ' ' || last === '\n')) {
      if (unit === '\n') units[units.length - 1] = unit;
      return;
    }
    units.push(unit);
    starts.push(start);
    ends.push(end);
  };
  const forms = new Map<string, string>();
  for (const { 0: piece, index, groups } of original.matchAll(pieces)) {
    const end = index + piece.length;
    if (groups!.space) add(/[\n\r]/.test(piece) ? '\n' : ' ', index, end);
    else if (groups!.ascii)
      [...piece.toLowerCase()].forEach((unit, i) => add(unit, index + i, index + i + 1));
    else {
      if (!forms.has(piece)) forms.set(piece, formOf(piece));
      for (const unit of forms.get(piece)!.split('')) add(unit, index, end);
    }
  }
  return {
    // A dash straight before a digit is a minus sign, or joins a range.
    text: units.join('').replace(/–(?=\d)/g, '-'),
    originOf: ({ start, end }) => ({ start: starts[start] ?? original.length, end: ends[end - 1] ?? 0 }),
  };
}

/** A key's or a heading's name as plain words, so that `finalAnswer`, `final_answer` and "Final Answer" are one. */
export function nameOf(written: string): string {
  return plainOf(written.slice(0, 200).replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '))
    .text.replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ')
    .trim();
}
