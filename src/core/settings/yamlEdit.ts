import { offsetOf, spanOf, spliced, type Source } from '../source';
import { entriesOf, type Tree } from './tree';

// Edits that change one entry of a YAML text, and leave its layout and comments alone. Values are one line of YAML.

/** What follows a key's colon, for a key that is indented by `indent`. */
export function blockOf([key, ...rest]: string[], yaml: string, indent: string): string {
  return key === undefined ? ` ${yaml}` : `\n${indent}  ${key}:${blockOf(rest, yaml, `${indent}  `)}`;
}

const startOf = (source: Source, { place }: Tree) => offsetOf(source, place!.line, place!.column);
const endOf = (source: Source, { place }: Tree) =>
  source.text.slice(0, spanOf(source, place!).end).trimEnd().length;
const isFlow = (source: Source, collection: Tree) => '[{'.includes(source.text[startOf(source, collection)]!);
const childrenOf = (tree: Tree) => (tree.kind === 'list' ? tree.items : [...entriesOf(tree).values()]);
const lineEndAfter = ({ text }: Source, offset: number) => `${text}\n`.indexOf('\n', offset);

/** The source's text with `yaml` at `path` in the map. */
export function withEntry(source: Source, map: Tree, [key, ...rest]: string[], yaml: string): string {
  const entry = entriesOf(map).get(key!);
  if (entry?.kind === 'map' && rest.length) return withEntry(source, entry, rest, yaml);
  const value = isFlow(source, map)
    ? ` ${rest.reduceRight((inner, name) => `{ ${name}: ${inner} }`, yaml)}`
    : blockOf(rest, yaml, ' '.repeat(map.place!.column - 1));
  if (!entry) return withLast(source, map, `${key!}:${value}`);
  const start = spanOf(source, entry.keyPlace!).end;
  return spliced(source.text, { start, end: Math.max(start, endOf(source, entry)), text: `:${value}` });
}

/** With one more item of a list, or one more "key: value" of a map. */
export function withLast(source: Source, collection: Tree, yaml: string): string {
  const insert = (at: number, text: string) => spliced(source.text, { start: at, end: at, text });
  const last = childrenOf(collection).at(-1);
  if (isFlow(source, collection))
    return last
      ? insert(endOf(source, last), `, ${yaml}`)
      : insert(startOf(source, collection) + 1, ` ${yaml} `);
  const indent = ' '.repeat(collection.place!.column - 1);
  return insert(
    lineEndAfter(source, endOf(source, collection)),
    `\n${indent}${collection.kind === 'list' ? '- ' : ''}${yaml}`,
  );
}

export function withValue(source: Source, node: Tree, yaml: string): string {
  return spliced(source.text, { start: startOf(source, node), end: endOf(source, node), text: yaml });
}

export function withoutChild(source: Source, collection: Tree, child: Tree): string {
  const { text } = source;
  const place = (collection.kind === 'map' && child.keyPlace) || child.place!;
  const [start, end] = [spanOf(source, place).start, endOf(source, child)];
  if (!isFlow(source, collection))
    return spliced(text, {
      start: source.lineStarts[place.line - 1]!,
      end: lineEndAfter(source, end) + 1,
      text: '',
    });
  const comma = /^\s*,\s*/.exec(text.slice(end))?.[0].length;
  const before = text.slice(0, start).trimEnd();
  return comma ? text.slice(0, start) + text.slice(end + comma) : before.replace(/,$/, '') + text.slice(end);
}
