import type { Files } from '../evaluation/ports';
import { applyOverrides } from '../settings/overrides';
import { entriesOf, find, mapOf, type Path, type Tree } from '../settings/tree';
import { yamlText } from '../settings/yamlText';
import type { Combination } from './combinations';

const pathSettings = ['data.file', 'examples.from', 'examples.from.file'];

/** The settings, as YAML, that would make the prompt itself give the combination's run on its `dataset`th dataset. */
export function promptSettingsFor(
  { prompt, overrides }: Combination,
  dataset: number,
  files: Files,
): Record<string, string> {
  const fromPrompt = (tree: Tree, path: Path): Tree => {
    // Inside a request's field, a null is a value.
    if (path[1] === 'request' && path.length > 2) return tree;
    if (tree.kind === 'map') {
      const given = [...tree.entries].filter(([, value]) => value.kind !== 'null' || path[0] === 'labels');
      return mapOf(given.map(([key, value]) => [key, fromPrompt(value, [...path, key])]));
    }
    if (tree.kind !== 'text' || tree.place?.file === prompt.source.file) return tree;
    const file = files.resolve(tree.text, tree.place?.file);
    const isFolder = path.join('.') === 'model.id' && files.isFolder(file);
    if (!isFolder && !pathSettings.includes(path.join('.'))) return tree;
    return { ...tree, text: (isFolder ? './' : '') + files.relative(file, prompt.source.file) };
  };
  const written = (key: string, tree: Tree | undefined) => {
    if (!tree || tree.kind === 'null') return 'null';
    const own = fromPrompt(tree, [key]);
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
