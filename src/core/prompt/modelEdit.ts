import { keysOfModel } from '../settings/modelSchema';
import { entriesOf, find, mapOf, type Tree } from '../settings/tree';
import { treeAt, withTreeAt } from '../settings/yamlEdit';
import { referenceIn } from './inputs';
import { ownSettingsPath } from './prompty';

// Edits to the model in a prompt's YAML. The file's own `model` may be another Prompty tool's, which is never touched.

const ownPath = [...ownSettingsPath, 'model'];
const ownKeys = Object.values(keysOfModel).flat();

function isForeign(model: Tree | undefined): boolean {
  return model?.kind === 'text'
    ? referenceIn(model.text) !== undefined
    : [...entriesOf(model).keys()].some((key) => !ownKeys.includes(key));
}

/** With `keepsOwn`, the file's own `model` stays for other tools, whatever it is. */
export function withModelSetting(yaml: string, model: Tree, keepsOwn = false): string {
  const tree = treeAt(yaml);
  const top = find(tree, ['model']);
  const id = model.kind === 'text' ? model : entriesOf(model).size === 1 ? find(model, ['id']) : undefined;
  // Other Prompty tools understand a model's name, and nothing else of Assay's.
  const isAtTop = !keepsOwn && !find(tree, ownPath) && !isForeign(top) && (id ?? top?.kind === 'map');
  const path = isAtTop ? ['model'] : ownPath;
  return withTreeAt(yaml, path, id && find(tree, path)?.kind === 'map' ? mapOf([['id', id]]) : (id ?? model));
}

/** With the local model `id`. A revision, a server or a column belongs to the model before, and is removed. */
export function withLocalModel(yaml: string, id: string, keepsOwn = false): string {
  const tree = treeAt(yaml);
  const before = find(tree, ownPath) ?? find(tree, ['model']);
  const name = find(before, ['id']);
  const isSame = name?.kind === 'text' && name.text === id;
  const kept = [...entriesOf(before)].filter(
    ([key]) => key !== 'id' && keysOfModel.local.includes(key) && (key !== 'revision' || isSame),
  );
  return withModelSetting(yaml, mapOf([['id', { kind: 'text', text: id }], ...kept]), keepsOwn);
}
