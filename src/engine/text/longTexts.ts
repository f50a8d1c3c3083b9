import type { TokenizerDefinition } from './tokenizerFiles';

const pieceLength = 16_384;
// Cutting a text changes the tokens only around the cut. At worst, WordPiece spells out 100 characters on each side of
// it, of a word that it would have given one token.
const mostTokensFromCut = 224;

/** Tokenizing a shorter text whole takes a fraction of a second. */
export const isLongText = (length: number): boolean => length > 4 * pieceLength;

/** A number of tokens over `room` that the text has at least. Undefined if only tokenizing all of it can tell. */
export type OverflowFinder = (text: string, room: number) => number | undefined;

/** Tokenizes a very long text a piece at a time, and stops once it surely does not fit. `count` adds no control tokens. */
export function overflowFinder(
  definition: TokenizerDefinition,
  count: (text: string) => number,
): OverflowFinder {
  // White space of any length may then vanish in the whole text, though not in a piece of it.
  const stripsSpace =
    definition.added_tokens.some(({ lstrip, rstrip }) => Boolean(lstrip) || Boolean(rstrip)) ||
    JSON.stringify(definition.normalizer ?? null).includes('"type":"Strip"');
  return (text, room) => {
    if (!isLongText(text.length)) return undefined;
    let least = 0;
    for (let start = 0; start < text.length; start += pieceLength) {
      const piece = text.slice(start, start + pieceLength);
      least += count(stripsSpace ? piece.trim() : piece) - mostTokensFromCut;
      if (least > room) return least;
    }
    return undefined;
  };
}
