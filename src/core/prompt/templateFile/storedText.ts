import { unlessBroken } from '../../diagnostics';
import { entriesOf, mapOf } from '../../settings/tree';
import { sourceOf, spliced, type Source } from '../../source';
import { hiddenKey, secretsIn } from '../secrets';
import { isStructured, treeIn } from './readContents';

// A request that is kept as JSON or YAML may have its key beside its messages.

const promptKeys = ['messages', 'system', 'template', 'kwargs', 'partial_variables'];

/** The last first, so that they can be replaced in this order. */
function keysIn(source: Source) {
  const tree = isStructured(source.file) ? unlessBroken(() => treeIn(source)) : undefined;
  const others = mapOf([...entriesOf(tree)].filter(([key]) => !promptKeys.includes(key)));
  const byStart = new Map(secretsIn(source, others).map((one) => [one.start, one]));
  return [...byStart.values()].sort((a, b) => b.start - a.start);
}

/** An application's file as a run stores it. */
export function storedTemplateText(file: string, saved: string): string {
  const source = sourceOf(file, saved);
  return keysIn(source).reduce((text, key) => spliced(text, { ...key, text: hiddenKey }), source.text);
}

/** A run's template, to be written over the file's `current` text, with the keys that the file has. */
export function restoredTemplateText(file: string, current: string, stored: string): string {
  const now = sourceOf(file, current);
  const keys = new Map(keysIn(now).map(({ path, start, end }) => [path.join(), now.text.slice(start, end)]));
  return keysIn(sourceOf(file, stored)).reduce(
    (text, hidden) => spliced(text, { ...hidden, text: keys.get(hidden.path.join()) ?? hiddenKey }),
    stored,
  );
}
