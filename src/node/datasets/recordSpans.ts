import type { TableRecord } from '../../core/data/table';
import type { Span } from '../../core/source';

/** Gives where a record stands in the text, without its line end. */
export function recordSpansIn(text: string): (record: TableRecord) => Span {
  const [starts, ends] = [[0], [] as number[]];
  for (const { 0: lineEnd, index } of text.matchAll(/\r\n?|\n/g)) {
    ends.push(index);
    starts.push(index + lineEnd.length);
  }
  return ({ line, lastLine, within }) => ({
    start: starts[line - 1]! + (within?.[0] ?? 0),
    end: within ? starts[lastLine - 1]! + within[1] : (ends[lastLine - 1] ?? text.length),
  });
}
