import { tally } from '../../counting';

/** A sparse vector of unit length. */
export interface Features {
  indices: Int32Array;
  values: Float64Array;
}

// In scripts without spaces, a character stands in for a word.
const word =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu;

function wordsIn(text: string): string[] {
  return text.normalize('NFKC').toLowerCase().match(word) ?? [];
}

function termsIn(text: string): Map<string, number> {
  const words = wordsIn(text);
  return tally([...words, ...words.slice(1).map((second, i) => `${words[i]!} ${second}`)]);
}

/** Words and word pairs, weighted by 1 + log of their count, times their smoothed inverse document frequency. */
export function tfidf(training: readonly string[]): { size: number; featuresOf: (text: string) => Features } {
  const vocabulary = new Map<string, number>();
  const documents: number[] = [];
  for (const text of training) {
    for (const term of termsIn(text).keys()) {
      if (!vocabulary.has(term)) vocabulary.set(term, documents.push(0) - 1);
      documents[vocabulary.get(term)!]!++;
    }
  }
  const rarity = documents.map((having) => 1 + Math.log((1 + training.length) / (1 + having)));
  const featuresOf = (text: string) => {
    const known = [...termsIn(text)].filter(([term]) => vocabulary.has(term));
    const indices = Int32Array.from(known, ([term]) => vocabulary.get(term)!);
    const values = Float64Array.from(known, ([, times], i) => (1 + Math.log(times)) * rarity[indices[i]!]!);
    const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
    return { indices, values: values.map((value) => value / length) };
  };
  return { size: vocabulary.size, featuresOf };
}
