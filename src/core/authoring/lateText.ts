import { spliced } from '../source';
import { readsIn } from '../template/reads';
import type { Draft } from './draft';
import { askingEnd, blocksIn, lineAround, tagsIn, turnsIn } from './outline';

// Fixed text after the row can come first, but for what holds the row in place: the marks around it, and the last cue.

const elementMark = /<(\/?)([\w:.-]+)[^<>\n]*>|(```|~~~|""")/g;
// As in "---", "[End of ticket]", "TICKET_END" and "[/TICKET]".
const closingLine =
  /^[^\p{L}\p{N}]+$|^\W*(?:the )?end[\s_](?:\S+\s+){0,4}\S*\s*$|^\W*end\W*$|^.{0,40}[\s_]end\W*$|^\s*\[\/[^\]]+\]\s*$/iu;
// A last line that is not like this is a cue, as in "Answer:", "Which team?" and "The team is".
const endsStatement = /(?:[.!。！]["'*_)”]*|<\/[^<>]+>|[%}#]\})\s*$/u;
const opensStatement = /^\s*(?:[*_]*[\p{Lu}\p{Lo}].*[\p{Ll}\p{Lo}]|<[^/]|\{[{%])/u;
const listItem = /^\s*(?:\d+[.)]|[-*•])\s/;
const pointsBack = /\b(above|preceding|previous|foregoing)\b/i;

/** The text with the whole lines of instructions that follow the row moved before it. Undefined if none can be. */
export function withLateTextFirst(draft: Draft, rowNames: string[]): string | undefined {
  const { text } = draft.source;
  const ofRow = readsIn(draft.template).filter(({ sources }) =>
    sources.some((name) => rowNames.includes(name)),
  );
  const end = askingEnd(draft);
  const turn = turnsIn(draft).findLast(({ start }) => start < end);
  const turnStart = turn ? lineAround(text, turn.start).end + 1 : draft.bodyStart;
  const [first, last] = [ofRow.find(({ tag }) => tag !== 'set'), ofRow.at(-1)];
  if (!first || !last || first.start < turnStart) return undefined;

  // Lines are cut only where no tag, block or element is open.
  const whole = [...blocksIn(draft), ...tagsIn(draft), ...elementsIn(text, turnStart, end)];
  const canCut = (at: number) => !whole.some((span) => span.start < at && at < span.end);
  const lines = draft.source.lineStarts
    .filter((start) => start >= turnStart && start < end)
    .map((start) => ({ start, text: text.slice(start, lineAround(text, start).end) }));
  const written = lines.filter((line) => line.text.trim());

  const after = written.filter(({ start }) => start > last.end);
  const from = after.find((line) => canCut(line.start) && !closingLine.test(line.text));
  const final = after.at(-1);
  const to = final && !endsStatement.test(final.text) ? final.start : end;
  const moved = from && canCut(to) ? text.slice(from.start, to).trimEnd() : '';
  if (!from || !moved || pointsBack.test(moved)) return undefined;
  // Anything but whole statements may belong with the row or the cue, as the items of a list and the fields of JSON do.
  const isRowListed = listItem.test(text.slice(lineAround(text, last.start).start, last.start));
  if (isRowListed || !opensStatement.test(from.text) || !(endsStatement.test(moved) || moved.endsWith('?')))
    return undefined;

  // Before the row's paragraph, and before a line that leads up to that.
  const paragraph = lines.findLast(
    ({ start }, i) =>
      start <= first.start &&
      canCut(start) &&
      lines[i]!.text.trim() !== '' &&
      lines[i - 1]?.text.trim() === '' &&
      !/(:|^[^\p{L}\p{N}]+|^\s*[#[].*)\s*$/u.test(written.findLast((line) => line.start < start)?.text ?? ''),
  );
  const at = paragraph?.start ?? turnStart;
  if (!canCut(at)) return undefined;
  const isParagraph = text.slice(0, from.start).endsWith('\n\n');
  const rest = text.slice(from.start + moved.length).replace(isParagraph ? /^\n\n?/ : /^\n/, '');
  const kept = text.slice(0, from.start) + rest;
  return spliced(rest ? kept : kept.replace(/\n+$/, '\n'), {
    start: at,
    end: at,
    text: `${moved}\n${isParagraph ? '\n' : ''}`,
  });
}

/** XML elements and fenced passages that open and close between two offsets. */
function elementsIn(text: string, from: number, to: number) {
  const open: { name: string; start: number }[] = [];
  const marks = text.slice(from, to).matchAll(elementMark);
  return [...marks].flatMap(({ index, 0: mark, 1: slash, 2: element, 3: quotes }) => {
    const name = element ?? quotes!;
    const opening = slash === '' ? -1 : open.findLastIndex((one) => one.name === name);
    if (opening >= 0) return { start: open.splice(opening)[0]!.start, end: from + index + mark.length };
    if (!slash) open.push({ name, start: from + index });
    return [];
  });
}
