import { spanOf, type Span } from '../source';
import { referenceIn } from '../prompt/inputs';
import { roleIn, type Role } from '../template/messages';
import { mayBePath, nodesIn, settingAt, valueKindOf, type Draft } from './draft';

// The shape of a file that may be half typed, which is why tags are found here by their marks alone.

interface Tag extends Span {
  mark: '{' | '%' | '#';
}

/** One that is not closed ends with its line. */
export function tagsIn({ source: { text }, bodyStart }: Draft): Tag[] {
  const tags: Tag[] = [];
  const opening = /\{([{%#])/g;
  const closings = { '{': /\}\}|(?=\{[{%]|$)/g, '%': /%\}|(?=\{[{%]|$)/g, '#': /#\}|$/g };
  opening.lastIndex = bodyStart;
  for (let match; (match = opening.exec(text));) {
    const mark = match[1] as Tag['mark'];
    closings[mark].lastIndex = opening.lastIndex;
    const closing = closings[mark].exec(text)!;
    const unclosed = text.slice(match.index, closing.index).split('\n', 1)[0]!;
    const end = closing[0] ? closing.index + 2 : match.index + unclosed.length;
    tags.push({ mark, start: match.index, end });
    opening.lastIndex = closing[0] || mark === '#' ? closing.index : end;
  }
  return tags;
}

interface WrittenTurn extends Span {
  role: Role;
  /** Its first words. */
  opening: string;
}

/** A turn ends before the block tags that follow its text. */
export function turnsIn(draft: Draft): WrittenTurn[] {
  const {
    source: { text, lineStarts },
    bodyStart,
  } = draft;
  const tags = tagsIn(draft);
  const turns: WrittenTurn[] = [];
  let next = 0;
  for (const [i, start] of lineStarts.entries()) {
    if (start < bodyStart) continue;
    const line = text.slice(start, (lineStarts[i + 1] ?? text.length + 1) - 1);
    while (tags[next] && tags[next]!.end <= start) next++;
    const role = (tags[next]?.start ?? start) < start ? undefined : roleIn(line);
    const [turn, end] = [turns.at(-1), start + line.length];
    if (role) turns.push({ role, start, end, opening: '' });
    else if (turn && !/^\s*(\{%[^%]*%\}\s*)?$/.test(line)) {
      turn.end = end;
      turn.opening ||= line.trim().slice(0, 80);
    }
  }
  return turns;
}

/** Where the prompt's text ends: before an empty assistant turn that only marks where the answer goes. */
export function askingEnd(draft: Draft): number {
  const last = turnsIn(draft).at(-1);
  return last?.role === 'assistant' && !last.opening ? last.start : draft.source.text.length;
}

/** Without its line break. */
export function lineAround(text: string, offset: number): Span {
  const end = text.indexOf('\n', offset);
  return { start: offset && text.lastIndexOf('\n', offset - 1) + 1, end: end < 0 ? text.length : end };
}

export interface Block extends Span {
  /** The tag that opens it, without its marks. */
  opening: string;
}

/** Loops and conditions. One that is not closed ends with the file. */
export function blocksIn(draft: Draft): Block[] {
  const { text } = draft.source;
  const [blocks, open]: [Block[], Block[]] = [[], []];
  for (const { mark, start, end } of tagsIn(draft)) {
    const opening =
      mark === '%'
        ? text
            .slice(start + 2, end)
            .replace(/^-|-?%\}$/g, '')
            .trim()
        : '';
    if (/^end(for|if)\b/.test(opening) && open.length) open.pop()!.end = end;
    if (!/^(for|if)\b/.test(opening)) continue;
    blocks.push({ start, end: text.length, opening });
    open.push(blocks.at(-1)!);
  }
  return blocks;
}

export function isInBlock(draft: Draft, offset: number): boolean {
  return blocksIn(draft).some(({ start, end }) => start < offset && offset < end);
}

/** The front matter and its maps and lists, turns, blocks and comments. */
export function foldsIn(draft: Draft): Span[] {
  const { source, yaml, tree, bodyStart } = draft;
  const nested = [...nodesIn(tree)].flatMap(({ node: { keyPlace, place } }) =>
    keyPlace && place ? { start: spanOf(source, keyPlace).start, end: spanOf(source, place).end } : [],
  );
  const all = [
    ...(yaml ? [{ start: 0, end: bodyStart }] : []),
    ...nested,
    ...turnsIn(draft),
    ...blocksIn(draft),
    ...tagsIn(draft),
  ];
  return all.flatMap(({ start, end }) => {
    const written = source.text.slice(start, end).trimEnd();
    return written.includes('\n') ? { start, end: start + written.length } : [];
  });
}

/** The files and models that the YAML names. */
export function linksIn(draft: Draft): (Span & { target: string; isModel: boolean })[] {
  return [...nodesIn(draft.tree)].flatMap(({ node, path }) => {
    if (node.kind !== 'text') return [];
    const reference = referenceIn(node.text);
    const kind = valueKindOf(settingAt(draft, path) ?? []);
    if (reference ? reference.scheme === 'env' : !mayBePath(kind)) return [];
    return {
      ...spanOf(draft.source, node.place!),
      target: reference?.target ?? node.text,
      isModel: !reference && kind === 'model',
    };
  });
}
