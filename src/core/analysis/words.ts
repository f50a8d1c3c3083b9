import { sum } from 'd3-array';
import { textOf } from '../data/text';
import type { JudgedRow } from '../runs/judge';
import { taskFor } from '../tasks/kinds/taskFor';
import type { TaskShape } from '../tasks/task';

/** In how many rows of one gold label a word occurs. */
export interface WordCount {
  word: string;
  mistakes: number;
  right: number;
}

export interface LabelWords {
  label: string;
  mistakes: number;
  right: number;
  frequent: WordCount[];
  overRepresented: WordCount[];
}

const listed = 10;
const leastMistakes = 3;
// Two standard errors. Among thousands of words some pass by chance, so these are leads and not findings.
const leastExcess = 2;
const rowsBetweenPauses = 2000;

const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
let segmenter: Intl.Segmenter | undefined;

/** In lower case, without links, numbers and single letters. */
export function wordsIn(text: string): string[] {
  const runs =
    text
      .toLowerCase()
      .replace(/https?:\/\/\S+|&\w+;/g, ' ')
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*/gu) ?? [];
  // The segmenter knows where words end in scripts without spaces, and is too slow for all text.
  const words = unspaced.test(text)
    ? runs.flatMap((run) =>
        [...(segmenter ??= new Intl.Segmenter('und', { granularity: 'word' })).segment(run)].map(
          ({ segment }) => segment,
        ),
      )
    : runs;
  return words.filter((word) => (word.length > 1 || unspaced.test(word)) && !/^\d+$/.test(word));
}

/** For each gold label with mistakes, the label with the most first. It pauses often, since it may read a million texts. `rowsWith` gets the ids of the rows that hold each listed word. */
export async function wordsOfMistakes(
  judged: readonly JudgedRow[],
  header: TaskShape & { textColumns: number[] },
  rowsWith = new Map<string, string[]>(),
): Promise<LabelWords[]> {
  const [{ textColumns }, task] = [header, taskFor(header)];
  const holders = new Map<string, string[]>();
  const labels = new Map<string, { mistakes: number; right: number; words: Map<string, WordCount> }>();
  for (const [i, { id, row, gold, outcome }] of judged.entries()) {
    if (i % rowsBetweenPauses === rowsBetweenPauses - 1) await new Promise((resolve) => setTimeout(resolve));
    const words = new Set(wordsIn(textOf(row, textColumns, '\n')));
    for (const word of words) (holders.get(word) ?? holders.set(word, []).get(word)!).push(id);
    const side = outcome === 'right' ? 'right' : 'mistakes';
    for (const name of outcome === 'deferred' ? [] : task.classesOf(gold)) {
      const label =
        labels.get(name) ?? labels.set(name, { mistakes: 0, right: 0, words: new Map() }).get(name)!;
      label[side]++;
      for (const word of words)
        (label.words.get(word) ?? label.words.set(word, { word, mistakes: 0, right: 0 }).get(word)!)[side]++;
    }
  }

  const { stopWordsFor } = await import('./stopWords');
  const stopWords = stopWordsFor((word) =>
    sum(labels.values(), ({ words }) => (words.get(word)?.mistakes ?? 0) + (words.get(word)?.right ?? 0)),
  );
  const lists = [...labels]
    .filter(([, { mistakes }]) => mistakes > 0)
    .map(([label, { mistakes, right, words }]) => {
      const counts = [...words.values()].filter((one) => one.mistakes > 0 && !stopWords.has(one.word));
      const top = (scoreOf: (one: WordCount) => number, least: number) =>
        counts
          .filter((one) => scoreOf(one) >= least)
          .sort((a, b) => scoreOf(b) - scoreOf(a) || (a.word < b.word ? -1 : 1))
          .slice(0, listed);
      const excessOf = (one: WordCount) =>
        one.mistakes < leastMistakes ? 0 : excess(one, { mistakes, right });
      return {
        label,
        mistakes,
        right,
        frequent: top((one) => one.mistakes, 1),
        overRepresented: top(excessOf, leastExcess),
      };
    })
    .sort((a, b) => b.mistakes - a.mistakes || (a.label < b.label ? -1 : 1));
  for (const { frequent, overRepresented } of lists)
    for (const { word } of [...frequent, ...overRepresented]) rowsWith.set(word, holders.get(word)!);
  return lists;
}

/** The z score of the difference between a word's share of the mistakes and its share of the right rows. */
export function excess(word: Omit<WordCount, 'word'>, all: Omit<WordCount, 'word'>): number {
  const pooled = (word.mistakes + word.right) / (all.mistakes + all.right);
  const spread = Math.sqrt(pooled * (1 - pooled) * (1 / all.mistakes + 1 / all.right));
  return (word.mistakes / all.mistakes - word.right / all.right) / spread || 0;
}
