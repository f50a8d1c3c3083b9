import * as stopword from 'stopword';
import { sum } from 'd3-array';

// The library's English list lacks these function words, and the halves of contractions.
const moreEnglish = (
  'again against down during does doing few further having hers herself its itself just myself no nor not off once ours ' +
  'ourselves own she so theirs themselves until when whom why will yours yourself ll re ve don doesn didn isn aren wasn ' +
  'weren hasn haven hadn won wouldn couldn shouldn im dont us'
).split(' ');

/** English ones, and those of the language whose own occur most. `rowsWith` says how many rows have a word. */
export function stopWordsFor(rowsWith: (word: string) => number): Set<string> {
  const english = [...stopword.eng, ...moreEnglish];
  const lists = Object.values<unknown>({ ...stopword }).filter((list): list is string[] =>
    Array.isArray(list),
  );
  const weighed = [english, ...lists].map((list) => ({
    list,
    weight: sum(new Set(list), (word) => rowsWith(word)),
  }));
  return new Set([
    ...english,
    ...weighed.reduce((best, next) => (next.weight > best.weight ? next : best)).list,
  ]);
}
