import { fold, literalPattern } from '../names';

// Reverses the labels where a template spells them out. Nothing else moves, and the text keeps its length.

const marks = `["'\`*_“”‘’[\\]]*`;
const separator = new RegExp(`^${marks}(?: ?[,;/|] ?(?:(?:or|and) )?| (?:or|and) )${marks}$`, 'i');
const bullet = /^\s*(?:[-*•]|\d+[.)])\s+|^\s*/;

interface Part {
  start: number;
  text: string;
  label: string;
}

/** A list has each of the `answers` once: in a row, as in "yes or no", or at the start of neighbouring lines. */
export function withListsReversed(text: string, answers: string[]): string {
  const words = answers
    .toSorted((a, b) => b.length - a.length)
    .map(literalPattern)
    .join('|');
  const word = `(?<![\\p{L}\\p{N}])(${words})(?![\\p{L}\\p{N}])`;
  const inRows = reversed(text, wordsIn(text, word), answers.length, (gap) => separator.test(gap));
  return reversed(inRows, linesIn(inRows, word), answers.length, (gap) => gap.split('\n').length === 2);
}

function wordsIn(text: string, word: string): Part[] {
  return [...text.matchAll(new RegExp(word, 'giu'))].map(({ index, 0: found }) => ({
    start: index,
    text: found,
    label: fold(found),
  }));
}

/** Without their bullets or numbers. A line that the template goes on with, after a value, is not whole and stays. */
function linesIn(text: string, word: string): Part[] {
  const opening = new RegExp(`^${marks}${word}`, 'iu');
  return [...text.matchAll(/(?<=^|\n).+(?=\n)/g)].flatMap(({ index, 0: line }) => {
    const lead = [bullet.exec(line)![0].length, line.search(/\S/)].find((at) => opening.test(line.slice(at)));
    if (lead === undefined) return [];
    return { start: index + lead, text: line.slice(lead), label: fold(opening.exec(line.slice(lead))![1]!) };
  });
}

function reversed(text: string, parts: Part[], size: number, joins: (gap: string) => boolean): string {
  const gapAfter = (part: Part, next: Part) => text.slice(part.start + part.text.length, next.start);
  const runs: Part[][] = [];
  parts.forEach((part, i) =>
    i > 0 && joins(gapAfter(parts[i - 1]!, part)) ? runs.at(-1)!.push(part) : runs.push([part]),
  );
  return runs
    .filter((run) => run.length === size && new Set(run.map(({ label }) => label)).size === size)
    .reduce((whole, run) => {
      const list = run
        .map((part, i) => run.at(-1 - i)!.text + (run[i + 1] ? gapAfter(part, run[i + 1]!) : ''))
        .join('');
      return whole.slice(0, run[0]!.start) + list + whole.slice(run[0]!.start + list.length);
    }, text);
}
