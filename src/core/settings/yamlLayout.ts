import {
  CST,
  isAlias,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  parseDocument,
  type ParsedNode,
} from 'yaml';
import { spliced, type Span } from '../source';
import { find, parseYaml, type Path } from './tree';
import { yamlText } from './yamlText';

// Where things are written in a YAML text. A `Tree` cannot say, since it follows aliases.

/** The whole document, an entry of a map, or an item of a list. Its span leaves out a comment after it. */
export interface Entry extends Span {
  name: string;
  key?: Span;
  node: ParsedNode | null;
  /** Undefined unless its value is a map or a list. */
  children?: Entry[];
}

function entryOf(yaml: string, name: string, node: ParsedNode | null, keyNode?: ParsedNode): Entry {
  const token = node?.srcToken;
  // An item begins at its dash, its anchor or its tag, if it has one.
  const itemAt = (item: ParsedNode, i: number): Entry => {
    const entry = entryOf(yaml, String(i), item);
    const marks = CST.isCollection(token) ? token.items[i]!.start : [];
    const mark = marks.find(({ type }) => ['seq-item-ind', 'anchor', 'tag'].includes(type));
    return { ...entry, start: mark?.offset ?? entry.start };
  };
  const children = isMap(node)
    ? node.items.map(({ key, value }) => entryOf(yaml, isScalar(key) ? key.source : '', value, key))
    : isSeq(node)
      ? node.items.map(itemAt)
      : undefined;
  const key = keyNode && { start: keyNode.range[0], end: keyNode.range[1] };
  const last = isCollection(node) && !node.flow ? children!.at(-1)!.end : (node?.range[1] ?? key?.end ?? 0);
  const end = yaml.slice(0, last).trimEnd().length;
  return { name, key, node, children, start: Math.min(end, key?.start ?? node?.range[0] ?? 0), end };
}

/** The entries that lead to `path`, from the whole document on, as far as there are any. */
export function entriesTo(yaml: string, path: Path): [Entry, ...Entry[]] {
  return chainOf(entryOf(yaml, '', parseDocument(yaml, { keepSourceTokens: true }).contents), path);
}

function chainOf(entry: Entry, [step, ...rest]: Path): [Entry, ...Entry[]] {
  const child = step === undefined ? undefined : entry.children?.find(({ name }) => name === String(step));
  return child ? [entry, ...chainOf(child, rest)] : [entry];
}

function* entriesIn(entry: Entry, path: Path = []): Generator<[Entry, Path]> {
  yield [entry, path];
  for (const child of entry.children ?? []) yield* entriesIn(child, [...path, child.name]);
}

/**
 * The same data, written so that an edit at `path` changes nothing elsewhere: an alias that leads there, or stands for
 * what is there, is written out. So is a map without braces in a list, as in `[file: a.csv]`.
 */
export function withOwnTextAt(yaml: string, path: Path): string {
  const document = parseDocument(yaml);
  const root = entryOf(yaml, '', document.contents);
  const chain = chainOf(root, path);
  const inner = chain.length > path.length ? [...entriesIn(chain.at(-1)!)].map(([entry]) => entry) : [];
  const edited = new Set<unknown>([...chain, ...inner].map(({ node }) => node));
  for (const [entry, at] of entriesIn(root)) {
    const { node, end } = entry;
    const isShared = isAlias(node) && (chain.includes(entry) || edited.has(node.resolve(document)));
    const lacksBraces = chain.includes(entry) && isMap(node) && node.flow && yaml[node.range[0]] !== '{';
    if (!isShared && !lacksBraces) continue;
    const text = yamlText(find(parseYaml(yaml, () => undefined).tree, at)!) || 'null';
    return withOwnTextAt(spliced(yaml, { start: node.range[0], end, text }), path);
  }
  return yaml;
}

export function commentsIn(yaml: string, { start, end }: Span): string[] {
  const marks: string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
  const comments: string[] = [];
  let [offset, previous] = [0, ''];
  for (const lexeme of new Lexer().lex(yaml)) {
    if (lexeme.startsWith('#') && previous !== CST.SCALAR && offset >= start && offset < end)
      comments.push(lexeme);
    offset += marks.includes(lexeme) ? 0 : lexeme.length;
    previous = lexeme;
  }
  return comments;
}
