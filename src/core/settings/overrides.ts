import { inputError } from '../diagnostics';
import { quote } from '../names';
import { entriesOf, mapOf, parseYaml, type Tree } from './tree';
import { yamlText } from './yamlText';

/** A value for a setting, named by its dotted key. */
export interface Override {
  key: string;
  value: Tree;
  /** It is `--data`: a file to judge the prompt on, where the prompt has data of its own to be fitted on. */
  isHeldOut?: boolean;
}

/** The key that a setting's value stands for, where that is a bare text. */
export const shorthands = new Map([
  ['data', 'file'],
  ['examples', 'from'],
  ['model', 'id'],
  ['template', 'file'],
]);
export const mergedByKey = ['data', 'examples', 'answer', 'template'];
/** Their keys are the user's own names, and may hold dots. */
export const mapsOfFreeKeys = ['inputs', 'where', 'relabel', 'labels'];

export function textOverride(key: string, text: string): Override {
  return { key, value: { kind: 'text', text } };
}

/** Reads `KEY=YAML`. */
export function parseOverride(assignment: string): Override {
  const [, key, yaml] = /^([^=]+)=([^]*)$/.exec(assignment) ?? [];
  if (key === undefined)
    throw inputError(undefined, `${quote(assignment)} is not KEY=VALUE, as in data.limit=50.`);
  const { tree, diagnostics } = parseYaml(yaml!, () => undefined);
  if (tree) return { key: key.trim(), value: tree };
  const message = `In ${quote(assignment)}: ${diagnostics[0]!.message}`;
  throw inputError(undefined, message, { code: 'needsSetting', setting: key.trim() });
}

/** The inverse of `parseOverride`. */
export function overrideText({ key, value }: Override): string {
  return `${key}=${yamlText(value) || 'null'}`;
}

/** Applies overrides in order. In the result, shorthands are written out and `data` is a list. */
export function applyOverrides(base: Tree | undefined, overrides: Override[]): Tree {
  const settings = new Map<string, Tree>();
  for (const [name, value] of entriesOf(base)) settings.set(name, merge(name, undefined, value));
  for (const { key, value } of overrides) {
    const [name, ...path] = pathOf(key);
    const current = settings.get(name);
    const set = (tree: Tree | undefined) => setPath(tree, path, value);
    if (path.length === 0) settings.set(name, merge(name, current, value));
    else if (name === 'data') settings.set(name, listOf(datasetsOf(current).map(set), current));
    // `learn: true` has no parts to keep.
    else if (name === 'learn' && current?.kind === 'text') settings.set(name, set(undefined));
    else settings.set(name, set(name === 'labels' ? labelsAsMap(current) : current));
  }
  return mapOf(settings, base);
}

export function pathOf(key: string): [string, ...string[]] {
  const parts = key.split('.') as [string, ...string[]];
  if (key.startsWith('model.request.')) return parts;
  const end = parts.findIndex((part) => mapsOfFreeKeys.includes(part)) + 1;
  if (end > 0 && end < parts.length) parts.splice(end, Infinity, parts.slice(end).join('.'));
  return parts;
}

function merge(name: string, current: Tree | undefined, value: Tree): Tree {
  if (value.kind === 'null') return value;
  const over = (under: Tree | undefined, given: Tree) => {
    const key = shorthands.get(name);
    const written =
      key && given.kind === 'text' ? mapOf([[key, { ...given, keyPlace: undefined }]], given) : given;
    if (written.kind !== 'map' || !mergedByKey.includes(name)) return written;
    return mapOf([...entriesOf(under), ...written.entries], written);
  };
  if (name !== 'data') return over(current, value);
  const datasets = datasetsOf(current);
  const namesNoFile = value.kind === 'map' && !value.entries.has('file');
  const merged = namesNoFile
    ? datasets.map((dataset) => over(dataset, value))
    : (value.kind === 'list' ? value.items : [value]).map((dataset) => over(datasets[0], dataset));
  return listOf(merged, value);
}

function setPath(tree: Tree | undefined, [key, ...rest]: string[], value: Tree): Tree {
  if (key === undefined) return value;
  const entries = entriesOf(tree?.kind === 'text' ? mapOf([['file', tree]]) : tree);
  return mapOf(
    [...entries, [key, setPath(entries.get(key), rest, value)]],
    tree ?? { ...value, place: value.keyPlace },
  );
}

function labelsAsMap(labels: Tree | undefined): Tree | undefined {
  if (labels?.kind !== 'list') return labels;
  return mapOf(labels.items.map((item) => ['text' in item ? item.text : '', item]));
}

function datasetsOf(data: Tree | undefined): (Tree | undefined)[] {
  return data?.kind === 'list' ? data.items : [undefined];
}

function listOf(items: Tree[], like: Tree | undefined): Tree {
  return { kind: 'list', place: like?.place, keyPlace: like?.keyPlace, items };
}
