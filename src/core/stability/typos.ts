import { seededOrder } from '../data/hash';
import { fold } from '../names';

const wordsForEachTypo = 10;
// Not part of a link, a mention, a code or a number.
const plainWord = /(?<=^|[\s"“(¿¡])\p{L}\p{Ll}{3,}(?=[,.;:!?"”)]*(?:\s|$))/gu;

/**
 * Swaps two neighbouring letters inside one word in ten, and in one word at least. The same text always gets the same
 * typos. Words that occur in `kept` are spared.
 */
export function withTypos(text: string, kept = ''): string {
  const spared = fold(kept);
  const words = [...text.matchAll(plainWord)].flatMap(({ index, 0: word }) => {
    const letters = [...word];
    const places = [...letters.keys()].slice(1, -2).filter((at) => letters[at] !== letters[at + 1]);
    return places.length && !spared.includes(fold(word)) ? { index, word, letters, places } : [];
  });
  const amount = Math.ceil(text.trim().split(/\s+/).length / wordsForEachTypo);
  const units = text.split('');
  for (const { index, word, letters, places } of seededOrder(
    words,
    'typos',
    (one) => `${one.index} ${one.word}`,
  ).slice(0, amount)) {
    const [at] = seededOrder(places, word, String) as [number];
    units.splice(
      index,
      word.length,
      ...letters
        .toSpliced(at, 2, letters[at + 1]!, letters[at]!)
        .join('')
        .split(''),
    );
  }
  return units.join('');
}
