import { isMap, isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import type { Path } from '../settings/tree';
import type { Span } from '../source';
import type { Draft } from './draft';
import { blocksIn, tagsIn } from './outline';

/** A key or a value of the YAML. `path` leads to the map that holds the key, or to the value. */
export interface YamlCursor extends Span {
  in: 'key' | 'value';
  typed: string;
  path: Path;
  /** The other keys of its map, or the other items of its list. */
  siblings: string[];
  /** A key that has none yet. */
  lacksColon: boolean;
  isItem: boolean;
}

/** A word in a template's tag. A field has an `owner`: the variable before it, or what that loops over. */
export interface TagCursor extends Span {
  in: 'variable' | 'field' | 'filter' | 'keyword';
  typed: string;
  owner?: string;
  isQuoted: boolean;
  /** The enclosing loops' variables, with what each loops over. */
  loops: Map<string, string>;
  /** The names that earlier `set` tags give. */
  assigned: string[];
}

export type Cursor = YamlCursor | TagCursor;

const caret = 'AssayCaret';

export function cursorAt(draft: Draft, offset: number): Cursor | undefined {
  const { yaml, bodyStart, isStudy } = draft;
  if (yaml && offset >= yaml.start && offset < yaml.end + Number(isStudy || yaml.end === bodyStart))
    return inYaml(draft.source.text.slice(yaml.start, yaml.end), yaml.start, offset - yaml.start);
  return offset >= bodyStart ? inTag(draft, offset) : undefined;
}

/** A word put at the cursor makes half-typed YAML whole enough for the parser to say where that is. */
function inYaml(text: string, shift: number, offset: number): YamlCursor | undefined {
  const [before, after] = [text.slice(0, offset), text.slice(offset)];
  const isBareKey =
    /^[ \t]*[\w.]*$/.test(before.slice(before.lastIndexOf('\n') + 1)) && /^[\w.]*[ \t]*(\n|$)/.test(after);
  const document = parseDocument(before + caret + (isBareKey ? after.replace(/^[\w.]*/, '$&: ') : after), {
    uniqueKeys: false,
  });
  let cursor: YamlCursor | undefined;
  visit(document, {
    Scalar(role, node, ancestors) {
      if (!node.source?.includes(caret)) return undefined;
      const chain = [...ancestors, node];
      const path = chain.flatMap((holder, i): PropertyKey[] => {
        if (isSeq(holder)) return [holder.items.indexOf(chain[i + 1])];
        return isPair(holder) && holder.key !== node && isScalar(holder.key) ? [holder.key.source ?? ''] : [];
      });
      const collection = ancestors.at(role === 'key' ? -2 : -1);
      const others = isMap(collection)
        ? collection.items.map(({ key }) => key)
        : isSeq(collection)
          ? collection.items
          : [];
      const [start, end] = [node.range![0], node.range![1] - caret.length];
      cursor = {
        in: role === 'key' ? 'key' : 'value',
        typed: node.source.replace(caret, ''),
        start: shift + Math.min(start, offset),
        end: shift + Math.min(text.length, Math.max(end, offset)),
        path,
        siblings: others.flatMap((other) => (other !== node && isScalar(other) ? (other.source ?? []) : [])),
        lacksColon: !/^[ \t]*:/.test(text.slice(end)),
        isItem: isSeq(collection),
      };
      return visit.BREAK;
    },
  });
  return cursor;
}

const wordCharacters = '[\\p{L}\\p{N}\\p{M}_]';
const longestContext = 500;

function inTag(draft: Draft, offset: number): TagCursor | undefined {
  const { text } = draft.source;
  const tag = tagsIn(draft).find(
    ({ start, end }) =>
      offset >= start + 2 && offset <= end - (/[}%]\}/.test(text.slice(end - 2, end)) ? 2 : 0),
  );
  if (!tag || tag.mark === '#') return undefined;
  const [before, after] = [
    text.slice(Math.max(tag.start, offset - longestContext), offset),
    text.slice(offset, tag.end),
  ];
  const loops = new Map(
    blocksIn(draft).flatMap(({ start, end, opening }) => {
      const [, variables, items] = /^for\s+(.+?)\s+in\s+([^\s|[]+)/.exec(opening) ?? [];
      const names =
        start < tag.start && offset < end + 1 ? variables?.match(new RegExp(`${wordCharacters}+`, 'gu')) : [];
      return (names ?? []).map((name) => [name, items!] as const);
    }),
  );
  const setTags = text
    .slice(draft.bodyStart, tag.start)
    .matchAll(new RegExp(`\\{%-?\\s*set\\s+(${wordCharacters}+)`, 'gu'));
  const assigned = [...setTags].map(([, name]) => name!);
  const at = (
    kind: TagCursor['in'],
    head: string,
    tail: string,
    owner?: string,
    isQuoted = false,
  ): TagCursor => ({
    in: kind,
    typed: head + tail,
    start: offset - head.length,
    end: offset + tail.length,
    owner: owner && (loops.get(owner) ?? owner),
    isQuoted,
    loops,
    assigned,
  });

  const quoted = new RegExp(`(${wordCharacters}+)\\[\\s*["']([^"']*)$`, 'u').exec(before);
  if (quoted) return at('field', quoted[2]!, /^[^"'\]}]*(?=["'])/.exec(after)?.[0] ?? '', quoted[1], true);
  if (/["']/.test(before.replace(/"[^"]*"|'[^']*'/g, ''))) return undefined;
  const [, owner, head = ''] = new RegExp(`(?:(${wordCharacters}+)\\.)?(${wordCharacters}*)$`, 'u').exec(
    before,
  )!;
  const tail = new RegExp(`^${wordCharacters}*`, 'u').exec(after)![0];
  const lead = before.slice(0, before.length - head.length).trimEnd();
  if (/^\{%-?\s*(for|set|for\s+\S+,)$/.test(lead)) return undefined;
  return at(
    owner ? 'field' : lead.endsWith('|') ? 'filter' : /^\{%-?$/.test(lead) ? 'keyword' : 'variable',
    head,
    tail,
    owner,
  );
}
