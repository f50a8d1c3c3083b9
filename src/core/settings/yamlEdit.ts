import { isCollection, isSeq } from 'yaml';
import { spliced, type Splice } from '../source';
import { entriesOf, find, parseYaml, type Path, type Tree } from './tree';
import { commentsIn, entriesTo, withOwnTextAt, type Entry } from './yamlLayout';
import { scalarText, yamlText } from './yamlText';

// Edits that change one entry of a valid YAML text, and keep every comment. A `value` is one line of YAML.

export function treeAt(yaml: string, path: Path = []): Tree | undefined {
  return find(parseYaml(yaml, () => undefined).tree, path);
}

const lineStartOf = (yaml: string, offset: number) => yaml.slice(0, offset).lastIndexOf('\n') + 1;
const lineEndOf = (yaml: string, offset: number) => `${yaml}\n`.indexOf('\n', offset);
const indentTo = (yaml: string, offset: number) => ' '.repeat(offset - lineStartOf(yaml, offset));
const isFlow = ({ node }: Entry) => isCollection(node) && node.flow === true;
const keyText = (key: PropertyKey) => scalarText(String(key));
const inserted = (yaml: string, at: number, text: string) => spliced(yaml, { start: at, end: at, text });

/** Comments in what is replaced go on lines of their own above it. */
function replaced(yaml: string, splice: Splice): string {
  const lineStart = lineStartOf(yaml, splice.start);
  const indent = /^ */.exec(yaml.slice(lineStart))![0];
  const comments = commentsIn(yaml, splice).map((comment) => `${indent}${comment}\n`);
  return inserted(spliced(yaml, splice), lineStart, comments.join(''));
}

function flowOf(path: Path, value: string): string {
  return path.reduceRight<string>((inner, key) => `{ ${keyText(key)}: ${inner} }`, value);
}

function blockOf([key, ...rest]: Path, value: string, indent: string): string {
  const inner = rest.length ? `\n${blockOf(rest, value, `${indent}  `)}` : ` ${value}`;
  return `${indent}${keyText(key!)}:${inner}`;
}

/** With `value` at `path`, and any maps that lead there. */
export function withValueAt(given: string, path: Path, value: string): string {
  const yaml = withOwnTextAt(given, path);
  const chain = entriesTo(yaml, path);
  const [entry, parent, rest] = [chain.at(-1)!, chain.at(-2), path.slice(chain.length - 1)];
  const { node, key, end } = entry;
  if (rest.length && entry.children && !isSeq(node))
    return isFlow(entry)
      ? withLastChild(yaml, entry, `${keyText(rest[0]!)}: ${flowOf(rest.slice(1), value)}`)
      : withLastChild(yaml, entry, blockOf(rest, value, indentTo(yaml, node!.range[0])).trimStart());

  const isEmpty = !node || node.range[0] === node.range[1];
  if (!parent && isEmpty) return `${yaml.replace(/(?<=[^\n])$/, '\n')}${blockOf(rest, value, '')}\n`;
  if (isEmpty && key && rest.length && !isFlow(parent!))
    return inserted(
      yaml,
      lineEndOf(yaml, end),
      `\n${blockOf(rest, value, `${indentTo(yaml, key.start)}  `)}`,
    );
  const text = flowOf(rest, value);
  if (key && (isEmpty || (isCollection(node) && !node.flow)))
    return replaced(yaml, { start: key.end, end, text: `: ${text}` });
  return replaced(
    yaml,
    isEmpty ? { start: end, end, text: ` ${text}` } : { start: node.range[0], end, text },
  );
}

/** With one more item in the list at `path`. */
export function withItemAt(given: string, path: Path, value: string): string {
  const yaml = withOwnTextAt(given, path);
  const list = entriesTo(yaml, path).at(-1)!;
  return withLastChild(yaml, list, isFlow(list) ? value : `- ${value}`);
}

function withLastChild(yaml: string, collection: Entry, text: string): string {
  const [start, last] = [collection.node!.range[0], collection.children!.at(-1)];
  if (!isFlow(collection))
    return inserted(yaml, lineEndOf(yaml, last!.end), `\n${indentTo(yaml, start)}${text}`);
  if (last) return inserted(yaml, last.end, `${yaml[last.end - 1] === ':' ? ' ' : ''}, ${text}`);
  return inserted(yaml, start + 1, isSeq(collection.node) ? text : ` ${text} `);
}

/** With another name for the key at `path`. */
export function withKeyAt(given: string, path: Path, name: string): string {
  const yaml = withOwnTextAt(given, path);
  return spliced(yaml, { ...entriesTo(yaml, path).at(-1)!.key!, text: scalarText(name) });
}

export function withoutEntryAt(given: string, path: Path): string {
  if (!treeAt(given, path)) return given;
  const yaml = withOwnTextAt(given, path);
  const [parent, entry] = entriesTo(yaml, path).slice(-2) as [Entry, Entry];
  const siblings = parent.children!;
  const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(entry) + step]);
  if (!previous && !next) return withValueAt(yaml, path.slice(0, -1), isSeq(parent.node) ? '[]' : '{}');
  const lineStart = lineStartOf(yaml, entry.start);
  // The first entry in a list's item shares its line with that item's dash.
  if (!isFlow(parent) && yaml.slice(lineStart, entry.start).trim() === '')
    return replaced(yaml, { start: lineStart, end: lineEndOf(yaml, entry.end) + 1, text: '' });
  const span = next ? { start: entry.start, end: next.start } : { start: previous!.end, end: entry.end };
  return replaced(yaml, { ...span, text: '' });
}

/** With `wanted` at `path`, through edits to only those of a map's entries that differ. */
export function withTreeAt(yaml: string, path: Path, wanted: Tree | undefined): string {
  if (!wanted) return withoutEntryAt(yaml, path);
  const [current, value] = [treeAt(yaml, path), yamlText(wanted) || 'null'];
  if (current && (yamlText(current) || 'null') === value) return yaml;
  if (current?.kind !== 'map' || wanted.kind !== 'map') return withValueAt(yaml, path, value);
  const keys = new Set([...wanted.entries.keys(), ...current.entries.keys()]);
  const edited = [...keys].reduce(
    (text, key) => withTreeAt(text, [...path, key], wanted.entries.get(key)),
    yaml,
  );
  // The labels' order is the one that a prompt shows.
  const order = (tree: Tree | undefined) => JSON.stringify([...entriesOf(tree).keys()]);
  const isMisordered = path.at(-1) === 'labels' && order(treeAt(edited, path)) !== order(wanted);
  return isMisordered ? withValueAt(yaml, path, value) : edited;
}
