import type { Files } from '../data/files';
import { applyOverrides } from '../settings/overrides';
import { entriesOf, find, mapOf, type Path, type Tree } from '../settings/tree';
import { yamlText } from '../settings/yamlText';
import type { Combination } from './combinations';

const pathSettings = [
  'data.file',
  'examples.from',
  'examples.from.file',
  'learn.from',
  'learn.from.file',
  'template.file',
];

/** The path that a prompt would write for the value of a dotted key. Undefined if the value stays as it is. */
type Relocate = (value: Tree & { kind: 'text' }, key: string) => string | undefined;

/** A setting as a prompt would write it: without what is unset, and with paths from the prompt's folder. */
export function asWritten(tree: Tree, path: Path, relocate: Relocate): Tree {
  // Inside a request's field, a null is a value.
  if (path[1] === 'request' && path.length > 2) return tree;
  if (tree.kind === 'text') return { ...tree, text: relocate(tree, path.join('.')) ?? tree.text };
  if (tree.kind !== 'map') return tree;
  const given = [...tree.entries].filter(([, value]) => value.kind !== 'null' || path[0] === 'labels');
  return mapOf(given.map(([key, value]) => [key, asWritten(value, [...path, key], relocate)]));
}

/** The settings, as YAML, that would make the prompt itself give the combination's run on its `dataset`th dataset. */
export function promptSettingsFor(
  { prompt, overrides }: Combination,
  dataset: number,
  files: Files,
): Record<string, string> {
  const fromPrompt: Relocate = ({ text, place }, key) => {
    if (place?.file === prompt.source.file) return undefined;
    const file = files.resolve(text, place?.file);
    const isModel = key === 'model.id' && files.exists(file);
    if (!isModel && !pathSettings.includes(key)) return undefined;
    return (isModel ? './' : '') + files.relative(file, prompt.source.file);
  };
  const written = (key: string, tree: Tree | undefined) => {
    if (!tree || tree.kind === 'null') return 'null';
    const own = asWritten(tree, [key], fromPrompt);
    return yamlText(key === 'model' && entriesOf(own).size === 1 ? (find(own, ['id']) ?? own) : own);
  };

  const before = applyOverrides(prompt.settings, []);
  const after = applyOverrides(prompt.settings, overrides);
  const changes = [...entriesOf(after)].flatMap(([key, tree]) => {
    const earlier = find(before, [key]);
    const [was, is] = key === 'data' ? [find(earlier, [dataset]), find(tree, [dataset])] : [earlier, tree];
    return written(key, was) === written(key, is) ? [] : [[key, written(key, is)] as const];
  });
  return Object.fromEntries(changes);
}
