import type { NamedDataset, Place } from '../diagnostics';
import { ownSettingsPath } from '../prompt/prompty';
import { withSettingAt } from '../prompt/settingEdit';
import { find, treeOf, type Path } from '../settings/tree';
import { spliced } from '../source';
import { nodesIn, settingAt, type Draft } from './draft';

// Finding a setting in a prompt or a study, and changing it there.

/** The whole text, with its YAML edited. */
export function withYaml({ source: { text }, yaml }: Draft, edit: (yaml: string) => string): string {
  return spliced(text, { ...yaml!, text: edit(text.slice(yaml!.start, yaml!.end)) });
}

export function pathOfSetting({ isStudy }: Draft, ...setting: Path): Path {
  return isStudy ? setting : [...ownSettingsPath, ...setting];
}

export function isSamePlace(a: Place | undefined, b: Place | undefined): boolean {
  return a !== undefined && a.file === b?.file && a.line === b.line && a.column === b.column;
}

/** The paths of the text that is written at `place`. An alias gives it more than one. */
export function pathsOfText({ tree }: Draft, place: Place | undefined): Path[] {
  return [...nodesIn(tree)].flatMap(({ node, path }) =>
    node.kind === 'text' && isSamePlace(node.place, place) ? [path] : [],
  );
}

/** Where the file names the dataset, as a map or as a bare path. Undefined if it does not, or only as `data.file`. */
function pathOfDataset(draft: Draft, { setting, place }: NamedDataset): Path | undefined {
  const holders = setting[0] === 'data' ? ['data'] : [setting[0], `${setting[0]!}.from`];
  const paths = pathsOfText(draft, place)
    .map((path) => (path.at(-1) === 'file' ? path.slice(0, -1) : path))
    .filter((path) => holders.includes(settingAt(draft, path)?.join('.') ?? ''));
  return paths.find((path) => path.at(-1) === setting[1]) ?? paths[0];
}

/**
 * The whole text, with an edit to one setting of this dataset alone. What the dataset takes from elsewhere is written
 * out first, where the edit would cut it off: a bare `from` takes the data's settings, and a study the prompt's.
 */
export function withDatasetSetting(
  draft: Draft,
  dataset: NamedDataset | undefined,
  key: string,
  edit: (yaml: string, path: Path) => string,
): string | undefined {
  const named = dataset && pathOfDataset(draft, dataset);
  if (!named) return undefined;
  const node = find(draft.tree, named)!;
  const isBareSource = dataset.setting[0] !== 'data' && node.kind === 'text';
  const path = settingAt(draft, named)!.join('.') === 'examples' ? [...named, 'from'] : named;
  const inherited = Object.entries(dataset.settings).filter(
    ([name, value]) =>
      value !== undefined &&
      !(name === 'label' && JSON.stringify(value) === '["label"]') &&
      (isBareSource ? name !== 'file' : name === key && !find(node, [name])),
  );
  return withYaml(draft, (given) => {
    const yaml = inherited.reduce(
      (text, [name, value]) => withSettingAt(text, [...path, name], treeOf(value)),
      given,
    );
    return edit(yaml, [...path, key]);
  });
}
