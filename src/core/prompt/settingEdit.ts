import { InputError, isError } from '../diagnostics';
import { shorthands } from '../settings/overrides';
import { entriesOf, find, mapOf, type Path, type Tree } from '../settings/tree';
import { treeAt, withTreeAt, withValueAt } from '../settings/yamlEdit';
import { scalarText } from '../settings/yamlText';
import { spliced } from '../source';
import { withModelSetting } from './modelEdit';
import { frontMatterIn, ownSettingsPath, parsePrompt } from './prompty';

/** A prompt's text with its YAML edited. Nothing else in it changes, but its line ends. */
export function withFrontMatter(file: string, text: string, edit: (yaml: string) => string): string {
  const { prompt, diagnostics } = parsePrompt(file, text);
  const { source, frontMatter, bodyStart } = prompt;
  if (bodyStart > 0 && frontMatter?.kind !== 'map' && frontMatter?.kind !== 'null')
    throw new InputError(diagnostics.filter(isError));
  const span = frontMatterIn(source.text);
  if (span) return spliced(source.text, { ...span, text: edit(source.text.slice(span.start, span.end)) });
  const yaml = edit('');
  return yaml ? `---\n${yaml}---\n${source.text}` : source.text;
}

/** A prompt's text with these whole settings, each given as one line of YAML. */
export function withSettings(file: string, text: string, settings: Record<string, string>): string {
  return Object.entries(settings).reduce(
    (edited, [key, value]) =>
      withFrontMatter(file, edited, (yaml) =>
        key === 'model'
          ? withModelSetting(yaml, treeAt(value)!)
          : withTreeAt(yaml, [...ownSettingsPath, key], treeAt(value)),
      ),
    text,
  );
}

/** With a dataset for a prompt that names no file. The settings that it has for one, such as a limit, stay. */
export function withData(yaml: string, dataset: Tree): string {
  const data = [...ownSettingsPath, 'data'];
  const path = treeAt(yaml, [...data, 0]) ? [...data, 0] : data;
  return withTreeAt(yaml, path, mapOf([...entriesOf(treeAt(yaml, path)), ...entriesOf(dataset)]));
}

/** With a value for one part of a setting. A shorthand on the way there, such as `data: a.csv`, is written out. */
export function withSettingAt(yaml: string, path: Path, value: Tree | undefined): string {
  const tree = treeAt(yaml);
  for (let length = 1; value && length < path.length; length++) {
    const above = path.slice(0, length);
    // A study may write a key with dots.
    const name = above
      .findLast((key) => typeof key === 'string')!
      .split('.')
      .at(-1)!;
    const [node, key] = [find(tree, above), name === 'from' ? 'file' : shorthands.get(name)];
    if (node?.kind !== 'text' || key === undefined) continue;
    if (path.length === length + 1 && path[length] === key && value.kind === 'text')
      return withTreeAt(yaml, above, value);
    return withSettingAt(withValueAt(yaml, above, `{ ${key}: ${scalarText(node.text)} }`), path, value);
  }
  return withTreeAt(yaml, path, value);
}
