import { unescaped } from '../data/lists';
import type { Span } from '../source';

// JSON as models write it: amid other text, with Python's quotes, with quotes left unescaped, or cut off.

/** A scalar's span is without its quotes. A list or object that breaks off has what came before the break. */
export type JsonValue = Span &
  ({ kind: 'scalar'; text: string } | { kind: 'list' | 'object'; entries: JsonEntry[]; isClosed: boolean });

/** An item of a list has its number, from 0, as its key. */
export interface JsonEntry {
  key: string;
  keySpan: Span;
  value: JsonValue;
}

export const objectOpening =
  /\{\s{0,200}(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|\p{L}[\p{L}\p{N}_]{0,50})\s{0,9}:/gu;
export const listOpening = /\[/g;

const deepestNesting = 50;
const layout = /\s+|\/\/.*/y;
const bare = { key: /[\p{L}\p{N}_-]+/uy, value: /[^\s,{}[\]][^,{}[\]\n]*/y };
// A quote ends a text only where JSON could go on after it.
const textEnds = new Map(
  ['"', "'"].map((quote) => [quote, new RegExp(`\\\\[^]|${quote}(?=\\s*(?:[,:}\\]]|//|$))`, 'g')]),
);

/** The outermost values that begin where `opening` matches. */
export function jsonValuesIn(text: string, opening: RegExp): JsonValue[] {
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  const skip = (mark: string) => {
    while (take(layout));
    return text[at] === mark && ++at > 0;
  };

  const scalar = (unquoted: RegExp): (JsonValue & { kind: 'scalar' }) | undefined => {
    const textEnd = textEnds.get(text[at] ?? '');
    if (!textEnd) {
      const match = take(unquoted);
      const written = match?.[0].trimEnd();
      return written
        ? { kind: 'scalar', text: written, start: match!.index, end: match!.index + written.length }
        : undefined;
    }
    const start = ++at;
    for (let match = take(textEnd); match; match = take(textEnd))
      if (match[0].length === 1)
        return { kind: 'scalar', text: unescaped(text.slice(start, at - 1)), start, end: at - 1 };
    at = text.length;
    return undefined;
  };

  const value = (depth: number): JsonValue | undefined => {
    const kind = skip('{') ? 'object' : skip('[') ? 'list' : undefined;
    if (!kind) return scalar(bare.value);
    const [start, entries, closing] = [at - 1, [] as JsonEntry[], kind === 'list' ? ']' : '}'];
    const ended = (isClosed: boolean): JsonValue => ({ kind, entries, isClosed, start, end: at });
    while (depth < deepestNesting && !skip(closing)) {
      const key = kind === 'list' ? { text: String(entries.length), start: at, end: at } : scalar(bare.key);
      const inner = key && (kind === 'list' || skip(':')) ? value(depth + 1) : undefined;
      if (!inner) return ended(false);
      entries.push({ key: key!.text, keySpan: key!, value: inner });
      if (inner.kind !== 'scalar' && !inner.isClosed) return ended(false);
      if (!skip(',')) return ended(skip(closing));
    }
    return ended(depth < deepestNesting);
  };

  const values: JsonValue[] = [];
  for (let match = take(opening); match; match = take(opening)) {
    at = match.index;
    values.push(value(0)!);
  }
  return values;
}
