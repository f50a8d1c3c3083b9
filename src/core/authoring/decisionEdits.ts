import { labelMatcher } from '../data/labels';
import { ownSettingsPath, parsePrompt } from '../prompt/prompty';
import { withFrontMatter, withSettingAt } from '../prompt/settingEdit';
import { entriesOf, find, mapOf, treeOf, type Tree } from '../settings/tree';
import { hasOneLabel, type TaskShape } from '../tasks/task';

// What a click on the results page writes into the prompt.

function withSetting(file: string, text: string, path: string[], value: Tree): string {
  return withFrontMatter(file, text, (yaml) => withSettingAt(yaml, [...ownSettingsPath, ...path], value));
}

/** With several labels, the others keep the thresholds that they have. */
export function withThreshold(
  file: string,
  text: string,
  shape: TaskShape,
  label: string,
  threshold: number,
): string {
  const path = ['answer', 'threshold'];
  if (hasOneLabel(shape)) return withSetting(file, text, path, treeOf(threshold));
  const names = shape.labels.map(({ name }) => name);
  const written = find(parsePrompt(file, text).prompt.settings, path);
  const [keys, match] = [[...entriesOf(written).keys()], labelMatcher(shape.labels)];
  if (keys.some((key) => match(key) !== undefined))
    return withSetting(
      file,
      text,
      [...path, keys.find((key) => match(key) === label) ?? label],
      treeOf(threshold),
    );
  const ofAll =
    written && written.kind !== 'null' ? names.map((name): [string, Tree] => [name, written]) : [];
  return withSetting(file, text, path, mapOf([...ofAll, [label, treeOf(threshold)]]));
}

export function withUnsure(file: string, text: string, below: number): string {
  return withSetting(file, text, ['unsure', 'below'], treeOf(below));
}
