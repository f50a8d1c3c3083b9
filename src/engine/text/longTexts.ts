import type { TokenizerDefinition } from './tokenizerFiles';

const pieceLength = 16_384;
// Cutting a text changes the tokens only around the cut. At worst, WordPiece spells out 100 characters on each side of
// it, of a word that it would have given one token.
const mostTokensFromCut = 224;
// BPE has no such rule. Its longest tokens, such as 64 spaces, give a piece hardly more tokens than that margin.
const mostBpeTokensFromCut = 32;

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
  return overflowFinderFor({ stripsSpace, isBpe: definition.model.type === 'BPE' }, count);
}

export function overflowFinderFor(
  { stripsSpace, isBpe }: { stripsSpace: boolean; isBpe: boolean },
  count: (text: string) => number,
): OverflowFinder {
  const margin = isBpe ? mostBpeTokensFromCut : mostTokensFromCut;
  return (text, room) => {
    if (!isLongText(text.length)) return undefined;
    let least = 0;
    let last = { piece: '', tokens: 0 };
    for (let start = 0; start < text.length; start += pieceLength) {
      const piece = text.slice(start, start + pieceLength);
      // A run of one character takes the most pieces to overflow, and they are all the same.
      if (piece !== last.piece) last = { piece, tokens: count(stripsSpace ? piece.trim() : piece) };
      least += last.tokens - margin;
      if (least > room) return least;
    }
    return undefined;
  };
}
