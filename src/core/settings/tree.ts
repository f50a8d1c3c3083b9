import { isAlias, isMap, isScalar, isSeq, Lexer, parseDocument, Parser, type Document } from 'yaml';
import { error, inputError, type Diagnostic, type Place } from '../diagnostics';
import { quote } from '../names';
import type { Span } from '../source';

/**
 * YAML as it was typed, with places. Every scalar stays text, so that the labels `0`, `1.0`, `true` and `NO` are
 * words. The schema reads numbers where it wants them. `typed` is what YAML itself makes of a scalar.
 */
export type Tree = { place?: Place; keyPlace?: Place } & (
  | { kind: 'text'; text: string; typed?: unknown }
  | { kind: 'null'; text: string }
  | { kind: 'list'; items: Tree[] }
  | { kind: 'map'; entries: Map<string, Tree> }
);

export type Path = readonly PropertyKey[];

// Aliases can make a small document stand for a huge or endless one.
const mostNodes = 100_000;
const mostAliases = 500;
const deepestNesting = 50;
const tooLarge =
  'This YAML is too large or too deeply nested, or has too many aliases. Does one refer to itself? Simplify it.';

export interface ParsedYaml {
  tree?: Tree;
  /** The same document with YAML's own types. */
  data?: unknown;
  /** The same again, as `orderedData` gives it. */
  ordered?: unknown;
  diagnostics: Diagnostic[];
}

export function parseYaml(text: string, locate: (span: Span) => Place | undefined): ParsedYaml {
  const document = isWithinLimits(text)
    ? parseDocument(text, { prettyErrors: false, uniqueKeys: false })
    : undefined;
  if (!document) throw inputError(locate({ start: 0, end: 0 }), tooLarge);
  const [problem] = document.errors;
  if (problem) {
    const place = locate({ start: problem.pos[0], end: problem.pos[1] });
    return { diagnostics: [error(place, `This is not valid YAML: ${problem.message}.`)] };
  }
  const tree = toTree(document, locate);
  const [data, maps] = [false, true].map((mapAsMap): unknown =>
    document.toJS({ maxAliasCount: -1, mapAsMap }),
  );
  return { tree, data, ordered: orderedData(maps), diagnostics: [] };
}

/** Makes objects of maps, but for those with numbers as keys, which an object would put in another order. */
export function orderedData(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(orderedData);
  if (!(data instanceof Map)) return data;
  const entries = [...data].map(([key, value]): [string, unknown] => [String(key), orderedData(value)]);
  return entries.some(([key]) => /^\d+$/.test(key)) ? new Map(entries) : Object.fromEntries(entries);
}

/** Before it is built, which takes far more time and memory, and overflows the stack. */
function isWithinLimits(text: string): boolean {
  const parser = new Parser();
  let lexemes = 0;
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (++lexemes > 5 * mostNodes || parser.stack.length > 2 * deepestNesting) return false;
  }
  return true;
}

function toTree(document: Document, locate: (span: Span) => Place | undefined): Tree {
  let [nodes, aliases] = [0, 0];
  const convert = (node: unknown, depth: number): Tree => {
    const range = (node as { range?: [number, number] } | null)?.range;
    const place = range && locate({ start: range[0], end: range[1] });
    if (++nodes > mostNodes || depth > deepestNesting || (isAlias(node) && ++aliases > mostAliases))
      throw inputError(place, tooLarge);
    if (isAlias(node)) {
      const target = node.resolve(document);
      if (!target)
        throw inputError(
          place,
          `"*${node.source}" is a YAML alias without an anchor. Quote it, if it is text.`,
        );
      return convert(target, depth + 1);
    }
    if (isSeq(node))
      return { kind: 'list', place, items: node.items.map((item) => convert(item, depth + 1)) };
    if (isMap(node)) {
      const entries = new Map<string, Tree>();
      for (const { key, value } of node.items) {
        const name = convert(key, depth + 1);
        if (!('text' in name))
          throw inputError(name.place, 'A key must be text. Put quotes around "{{ … }}".');
        // The library's own check takes a time that grows with the square of the keys.
        if (entries.has(name.text))
          throw inputError(name.place, `The key ${quote(name.text)} is given twice. Remove one.`);
        const entry = convert(value, depth + 1);
        entries.set(name.text, { ...entry, place: entry.place ?? name.place, keyPlace: name.place });
      }
      return { kind: 'map', place, entries };
    }
    if (!isScalar(node)) return { kind: 'null', place, text: '' };
    const text = node.source ?? '';
    return node.value === null
      ? { kind: 'null', place, text }
      : { kind: 'text', place, text, typed: node.value };
  };
  return convert(document.contents, 0);
}

/** A tree's value with YAML's own types, for what is passed on and not read as a setting. */
export function typedValueOf(tree: Tree): unknown {
  if (tree.kind === 'list') return tree.items.map(typedValueOf);
  if (tree.kind === 'map')
    return Object.fromEntries([...tree.entries].map(([key, value]) => [key, typedValueOf(value)]));
  if (tree.kind === 'null') return null;
  return typeof tree.typed === 'number' || typeof tree.typed === 'boolean' ? tree.typed : tree.text;
}

/** Plain data as a setting. A list of one is written as its item, which stands for it. */
export function treeOf(data: unknown): Tree {
  if (Array.isArray(data))
    return data.length === 1 ? treeOf(data[0]) : { kind: 'list', items: data.map(treeOf) };
  if (typeof data !== 'object' || data === null) return { kind: 'text', text: String(data) };
  const given = Object.entries(data).filter(([, value]) => value !== undefined);
  return mapOf(given.map(([key, value]) => [key, treeOf(value)]));
}

export function mapOf(entries: Iterable<[string, Tree]>, like?: Tree): Tree {
  return { kind: 'map', place: like?.place, keyPlace: like?.keyPlace, entries: new Map(entries) };
}

export function entriesOf(tree: Tree | undefined): Map<string, Tree> {
  return tree?.kind === 'map' ? tree.entries : new Map<string, Tree>();
}

export function itemsOf(tree: Tree | undefined): Tree[] {
  return tree?.kind === 'list' ? tree.items : [];
}

export function find(tree: Tree | undefined, path: Path): Tree | undefined {
  return path.reduce<Tree | undefined>(
    (node, key) => (node?.kind === 'list' ? node.items[Number(key)] : entriesOf(node).get(String(key))),
    tree,
  );
}

/** The place of a value, or else of the nearest key above it. */
export function nearestPlace(tree: Tree, path: Path): Place | undefined {
  for (let length = path.length; length >= 0; length--) {
    const node = find(tree, path.slice(0, length));
    // One item may stand for a list of it.
    const isMeant = length === path.length || (length === path.length - 1 && path.at(-1) === 0);
    if (node) return isMeant ? node.place : (node.keyPlace ?? node.place);
  }
  return undefined;
}
