import { excess, wordsIn } from '../../analysis/words';
import { tally } from '../../counting';
import { textOf } from '../../data/text';
import { taskOf } from '../../runs/run';
import type { Situation } from '../move';

const wordsOfLabel = 12;
const leastRows = 2;

/** Words that could be each label's answer, the most promising first. */
export async function wordsForLabels({ best }: Situation): Promise<Map<string, string[]>> {
  const task = taskOf(best.choosing.header);
  const rows = [...best.training, ...best.judged.map(({ row }) => row)].map((row) => ({
    labels: task.classesOf(row.gold),
    words: [...new Set(wordsIn(textOf(row, best.choosing.prompt.textColumns)))],
  }));
  const all = tally(rows.flatMap(({ words }) => words));
  const { stopWordsFor } = await import('../../analysis/stopWords');
  const stopWords = stopWordsFor((word) => all.get(word) ?? 0);
  const lists = [...new Set(rows.flatMap(({ labels }) => labels))].map((label): [string, string[]] => {
    const own = rows.filter(({ labels }) => labels.includes(label));
    const scored = [...tally(own.flatMap(({ words }) => words))]
      .filter(([word, amount]) => amount >= leastRows && !stopWords.has(word))
      .map(([word, amount]) => ({
        word,
        score: excess(
          { mistakes: amount, right: all.get(word)! - amount },
          { mistakes: own.length, right: rows.length - own.length },
        ),
      }))
      .filter(({ score }) => score > 1)
      .sort((a, b) => b.score - a.score);
    return [label, [label, ...scored.slice(0, wordsOfLabel).map(({ word }) => word)]];
  });
  return new Map(lists);
}
