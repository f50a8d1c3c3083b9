import type { Span } from '../source';

/** `text` is null for a missing value. The span is without quotes. */
export interface ListItem extends Span {
  text: string | null;
}

const item =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:[-+]?[\d.]+|True|False|nan)(?![^\s,])|[^\s,](?:[^,]*[^\s,])?/g;

/** The items between a list's brackets, as JSON, Python or NumPy prints them. `offset` is where `inside` begins. */
export function listItems(inside: string, offset = 0): ListItem[] {
  return [...inside.matchAll(item)].map(({ 0: written, index }) => {
    const [start, end] = [offset + index, offset + index + written.length];
    if (!/^(["']).*\1$/s.test(written))
      return { start, end, text: /^(null|None|nan)$/i.test(written) ? null : written };
    return { start: start + 1, end: end - 1, text: unescaped(written.slice(1, -1)) };
  });
}

const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** The text between the quotes of a JSON or Python string. */
export function unescaped(written: string): string {
  return written.replace(/\\(u[\da-fA-F]{4}|.)/g, (_, escaped: string) =>
    escaped.length > 1 ? String.fromCharCode(parseInt(escaped.slice(1), 16)) : (escapes[escaped] ?? escaped),
  );
}
