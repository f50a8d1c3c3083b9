import { bisectRight } from 'd3-array';
import type { Place } from './diagnostics';

/** Offsets into a source's text. */
export interface Span {
  start: number;
  end: number;
}

/** A file's text, with every line end as "\n", so that a file gives the same prompt on every system. */
export interface Source {
  file: string;
  text: string;
  lineStarts: number[];
}

export function sourceOf(file: string, saved: string): Source {
  const text = normalizeLineEnds(saved.replace(/^\uFEFF/, ''));
  return { file, text, lineStarts: [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)] };
}

export function normalizeLineEnds(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

export function placeOf({ file, text, lineStarts }: Source, { start, end }: Span): Place {
  const locate = (unbounded: number) => {
    const offset = Math.min(unbounded, text.length);
    const index = bisectRight(lineStarts, offset) - 1;
    return [index + 1, offset - lineStarts[index]! + 1] as const;
  };
  const [line, column] = locate(start);
  const [endLine, endColumn] = locate(end);
  return { file, line, column, endLine, endColumn };
}

/** The inverse of `placeOf`, for one end of a place. */
export function offsetOf({ text, lineStarts }: Source, line: number, column: number): number {
  return Math.min(text.length, (lineStarts[line - 1] ?? text.length) + column - 1);
}

export function spanOf(source: Source, { line, column, endLine, endColumn }: Place): Span {
  return { start: offsetOf(source, line, column), end: offsetOf(source, endLine, endColumn) };
}

/** A change to a text. */
export interface Splice extends Span {
  text: string;
}

export function spliced(whole: string, { start, end, text }: Splice): string {
  return whole.slice(0, start) + text + whole.slice(end);
}

/** The shortest one change that turns `before` into `after`. */
export function changedPart(before: string, after: string): Splice {
  const most = Math.min(before.length, after.length);
  let [start, kept] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + kept < most && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  return { start, end: before.length - kept, text: after.slice(start, after.length - kept) };
}
