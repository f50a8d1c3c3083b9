import { InputError, type Place } from '../diagnostics';
import { diagnosticsOfIssues } from './issues';
import { applyOverrides, mapsOfFreeKeys, type Override } from './overrides';
import { settingsSchema, type Settings } from './schema';
import { entriesOf, find, mapOf, nearestPlace, typedValueOf, type Path, type Tree } from './tree';

/** The settings that can name a file of labelled rows, under `from`. */
const rowSources = ['examples', 'learn'] as const;
export type RowSource = (typeof rowSources)[number];

export interface ReadSettings {
  settings: Settings;
  /** Where a setting was given: undefined for a flag. For one that was not given, the nearest key above it. */
  placeOf: (...path: Path) => Place | undefined;
  /** Whether a setting has a value of its own, rather than its default. */
  isGiven: (...path: Path) => boolean;
  /** Those whose `from` is a bare path, which takes the evaluated dataset's column settings. */
  barePaths: RowSource[];
  overrides: Override[];
  /** With `--data`, the settings that give the classifier. The others then describe the file that judges it. */
  own?: ReadSettings;
}

// Any other flag for `data` beside `--data` is about the file that it names.
const aboutClassifier = /^(?!data\.)|^data\.(file|split|clean)\b/;

export function readSettings(base: Tree, overrides: Override[]): ReadSettings {
  const at = overrides.findIndex(({ isHeldOut }) => isHeldOut);
  const isOwn = ({ key }: Override, i: number) => i < at || (i > at && aboutClassifier.test(key));
  const own = overrides.filter(isOwn);
  if (at < 0 || find(applyOverrides(base, own), ['data', 0, 'file'])?.kind !== 'text')
    return parseSettings(base, overrides);
  const noSplit: Override = { key: 'data.split', value: { kind: 'null', text: '' } };
  const heldOut = parseSettings(base, [...own, ...overrides.filter((one, i) => !isOwn(one, i)), noSplit]);
  return { ...heldOut, overrides, own: parseSettings(base, own) };
}

function parseSettings(base: Tree, overrides: Override[]): ReadSettings {
  const entries = new Map(entriesOf(withLabelList(applyOverrides(base, overrides))));
  const fields = entries.get('fields');
  if (fields) entries.set('fields', fieldMap(fields));
  const barePaths = rowSources.filter((name) => find(entries.get(name), ['from'])?.kind === 'text');
  for (const name of barePaths) {
    const [owner, from] = [entries.get(name), find(entries.get(name), ['from'])!];
    entries.set(name, mapOf([...entriesOf(owner), ['from', mapOf([['file', from]], from)]], owner));
  }
  const tree = mapOf(entries, base);

  const result = settingsSchema.safeParse(plain(tree, []), { reportInput: true });
  if (result.success) {
    const placeOf = (...path: Path) => nearestPlace(tree, path);
    const isGiven = (...path: Path) => (find(tree, path)?.kind ?? 'null') !== 'null';
    return { settings: result.data, placeOf, isGiven, barePaths, overrides };
  }
  throw new InputError(diagnosticsOfIssues(result.error.issues, tree));
}

function withLabelList(owner: Tree): Tree {
  const labels = find(owner, ['labels']);
  return labels ? mapOf([...entriesOf(owner), ['labels', labelList(labels)]], owner) : owner;
}

/** A list of names stands for fields with no settings. */
function fieldMap(fields: Tree): Tree {
  if (fields.kind === 'map')
    return mapOf(
      [...fields.entries].map(([name, field]) => [name, withLabelList(field)]),
      fields,
    );
  if (fields.kind !== 'list' || !fields.items.every((item) => item.kind === 'text')) return fields;
  return mapOf(
    fields.items.map((item) => [item.text, mapOf([], item)]),
    fields,
  );
}

/** Both forms of `labels` as a list of names and answers. An object would put the label 1 before the label 2, always. */
function labelList(labels: Tree): Tree {
  const word = (tree: Tree): Tree => {
    if (tree.kind === 'list') return { ...tree, items: tree.items.map(word) };
    return tree.kind === 'null' ? { ...tree, kind: 'text' } : tree;
  };
  const label = (name: Tree, answer: Tree) =>
    mapOf(
      Object.entries({ name: word(name), answer: word('text' in answer && !answer.text ? name : answer) }),
      name,
    );
  if (labels.kind === 'list') return { ...labels, items: labels.items.map((item) => label(item, item)) };
  if (labels.kind !== 'map') return labels;
  const items = [...labels.entries].map(([text, answer]) =>
    label({ kind: 'text', text, place: answer.keyPlace }, answer),
  );
  return { kind: 'list', place: labels.place, keyPlace: labels.keyPlace, items };
}

/** A null unsets its key, but the key stays, so that a misspelt one is still reported. */
function plain(tree: Tree, path: Path): unknown {
  if (tree.kind === 'list') return tree.items.map((item) => plain(item, path));
  if (tree.kind !== 'map') return tree.kind === 'text' ? tree.text : undefined;
  if (path.join('.') === 'model.request')
    return typedValueOf(mapOf([...tree.entries].filter(([, value]) => value.kind !== 'null')));
  const isFree = mapsOfFreeKeys.includes(String(path.at(-1)));
  const entries = [...tree.entries].filter(([, value]) => value.kind !== 'null' || !isFree);
  return Object.fromEntries(entries.map(([key, value]) => [key, plain(value, [...path, key])]));
}
