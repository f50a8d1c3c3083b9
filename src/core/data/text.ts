import emojiPattern from 'emoji-regex';
import { fold } from '../names';
import { cleanings, type Cleaning } from '../settings/datasetSchema';
import { cellHash } from './cellHash';
import type { Row } from './dataset';
import { identityOf, memory } from './remembered';

/** What is on either side of a removed part stays apart, by one space. */
const removing = (pattern: RegExp) => (text: string) => {
  const parts = text.split(pattern);
  return parts.length === 1 ? text : parts.flatMap((part) => part.trim() || []).join(' ');
};
let withoutEmoji: ((text: string) => string) | undefined;
const withoutNonletters = removing(/[^\p{L}\p{M}\s]+/u);

const cleaners: Record<Cleaning, (text: string) => string> = {
  urls: removing(/\b(?:https?:\/\/|www\.)\S+/i),
  mentions: removing(/(?<![\p{L}\p{N}_])@[\p{L}\p{M}\p{N}_]+/u),
  hashtags: removing(/(?<![\p{L}\p{N}_&])#(?=\p{N}*[\p{L}_])[\p{L}\p{M}\p{N}_]+/u),
  emoji: (text: string) => (withoutEmoji ??= removing(emojiPattern()))(text),
  nonletters: (text: string) => withoutNonletters(text.replace(/(?<=\p{L})['’](?=\p{L})/gu, '')),
  lowercase: (text: string) => text.toLowerCase(),
  whitespace: (text: string) => text.replace(/\s+/g, ' ').trim(),
};

const [cleaned, copies] = [memory(), memory()];

function cleanerOf(chosen: Cleaning[]): (cell: string) => string {
  const steps = cleanings.filter((name) => chosen.includes(name)).map((name) => cleaners[name]);
  return (cell) => steps.reduce((text, step) => step(text), cell);
}

/**
 * `elsewhere` is the cleaning of the rows that these are compared with. Where it does more, a text's key goes through
 * both, or a copy would pass for another text.
 */
export function cleanRows<R extends Row>(
  rows: R[],
  columns: readonly number[],
  chosen: Cleaning[] = [],
  elsewhere: Cleaning[] = [],
): R[] {
  const needsKey = elsewhere.some((name) => !chosen.includes(name));
  if (chosen.length === 0 && !needsKey) return rows;
  const [clean, cleanForKey] = [cleanerOf(chosen), cleanerOf([...chosen, ...elsewhere])];
  const cellsOf = ({ cells }: Row, how: typeof clean) =>
    cells.map((cell, i) => (columns.includes(i) ? how(cell) : cell));
  return cleaned(rows, [columns, chosen, elsewhere], () =>
    rows.map((row) => ({
      ...row,
      cells: cellsOf(row, clean),
      ...(chosen.length > 0 && { savedHashes: columns.map((column) => cellHash(row.cells[column]!)) }),
      ...(needsKey && { textKey: textKeyOf({ cells: cellsOf(row, cleanForKey) }, columns) }),
    })),
  );
}

export function textOf({ cells }: Pick<Row, 'cells'>, columns: readonly number[], between = ' · '): string {
  return columns.map((column) => cells[column]).join(between);
}

// A mark before a digit stays, since "-1" and "1.5" are other numbers than "1" and "15".
const punctuation = /\p{P}(?!\d)|["“”„«»([]/gu;

/** A text without its case, spacing and punctuation, unless it has nothing else. */
function plainForm(cell: string): string {
  const folded = fold(cell);
  const words = folded
    .replace(/['’‘`´ʼ\p{Default_Ignorable_Code_Point}]/gu, '')
    .replace(punctuation, ' ')
    .trim();
  return (words || folded).replace(/\s+/g, ' ');
}

/** Equal for copies of one text, whatever their letter case, spacing and punctuation. */
export function textKeyOf(
  { cells, textKey }: Pick<Row, 'cells' | 'textKey'>,
  columns: readonly number[],
): string {
  return textKey ?? columns.map((column) => plainForm(cells[column]!)).join('\n');
}

/**
 * Equal for copies of one text, whatever their case, spacing, punctuation, links and mentions, and in whichever order its
 * columns come. A row's part of a split rests on it, so it can never change.
 */
export function copyKeyOf({ cells }: Pick<Row, 'cells'>, columns: readonly number[]): string {
  const formOf = (cell: string) =>
    plainForm((/@|:\/\/|www\./i.test(cell) && cleaners.mentions(cleaners.urls(cell))) || cell);
  return columns
    .map((column) => formOf(cells[column]!))
    .sort()
    .join('\n');
}

interface Texts<R> {
  rows: readonly R[];
  textColumns: readonly number[];
}

/** The rows whose text is also among the others'. */
export function copiesAmong<R extends Row>({ rows, textColumns }: Texts<R>, others: Texts<Row>): R[] {
  return copies(rows, [textColumns, identityOf(others.rows), others.textColumns], () => {
    const keys = new Set(others.rows.map((row) => textKeyOf(row, others.textColumns)));
    return rows.filter((row) => keys.has(textKeyOf(row, textColumns)));
  });
}
