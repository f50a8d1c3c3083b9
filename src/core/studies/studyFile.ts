import { error, InputError, inputError, type Diagnostic, type Place } from '../diagnostics';
import { baseName } from '../format';
import { quote, unknownName } from '../names';
import type { Override } from '../settings/overrides';
import { settingsSchema } from '../settings/schema';
import { entriesOf, parseYaml, type Tree } from '../settings/tree';
import { yamlText } from '../settings/yamlText';
import { placeOf, sourceOf, type Source } from '../source';

/** A `*.assay.yaml` file as it was read. */
export interface Study {
  source: Source;
  name: string;
  prompts: { path: string; place?: Place }[];
  /** Empty if the prompts' own are meant. */
  models: Tree[];
  /** The settings that every run gets. */
  settings: Override[];
  vary: { key: string; values: Tree[]; place?: Place }[];
}

/** A study's own keys, with their meaning. Every other one is a setting. */
export const studyKeys = {
  name: 'What to call the study. By default, the name of its file.',
  prompts: 'The prompt files to compare. Leave this out if no model needs a prompt.',
  models:
    'The models to compare, each in the same form as `model`. By default, each prompt uses its own model.',
  vary: 'The settings to vary, each with a list of values to try, as in `{ examples.perLabel: [1, 2, 4] }`.',
};

const studyEnding = /\.assay\.ya?ml$/i;
const longestFile = 1_000_000;

export const isStudyFile = (file: string): boolean => studyEnding.test(file);

export function readStudy(file: string, text: string): Study {
  const source = sourceOf(file, text.length > longestFile ? '' : text);
  const top = placeOf(source, { start: 0, end: source.lineStarts[1] ?? source.text.length });
  if (text.length > longestFile) throw inputError(top, 'A study can have at most a million characters.');
  const { tree, diagnostics } = parseYaml(source.text, (span) => placeOf(source, span));
  if (diagnostics.length) throw new InputError(diagnostics);
  if (tree?.kind !== 'map')
    throw inputError(
      top,
      'A study is lines of "key: value", as in "prompts: [first.prompty, second.prompty]".',
    );

  const { entries } = tree;
  const settingNames = Object.keys(settingsSchema.shape);
  const known = [...Object.keys(studyKeys), ...settingNames];
  const settings: Override[] = [];
  for (const [key, value] of entries) {
    if (settingNames.includes(key.split('.')[0]!)) settings.push({ key, value });
    else if (!known.includes(key))
      diagnostics.push(
        error(
          value.keyPlace,
          ...unknownName(`Unknown setting ${quote(key)}.`, key, known, 'settings of a study'),
        ),
      );
  }
  const itemsOf = (key: string, list = entries.get(key)) => listedValues(key, list, diagnostics);
  const prompts = itemsOf('prompts').flatMap((item) => {
    if (item.kind === 'text') return { path: item.text, place: item.place };
    diagnostics.push(error(item.place, 'Each of prompts must be the path of a .prompty file.'));
    return [];
  });
  const models = itemsOf('models');
  if (models.length && entries.has('model'))
    diagnostics.push(
      error(entries.get('model')!.keyPlace, 'A study has model or models, not both. Remove one.'),
    );
  if (prompts.length + models.length === 0 && !entries.has('model'))
    diagnostics.push(error(top, 'The study has nothing to run. List prompts, models or both.'));

  const varied = entries.get('vary');
  if (varied && varied.kind !== 'map' && varied.kind !== 'null')
    diagnostics.push(
      error(varied.place, 'vary must map settings to lists, as in { examples.perLabel: [1, 2, 4] }.'),
    );
  const vary = dotted(entriesOf(varied)).map(([key, list]) => {
    if (list.kind !== 'list')
      diagnostics.push(error(list.place, `vary needs a list of values for ${key}, as in [1, 2, 4].`));
    return {
      key,
      values: itemsOf(key, list).map((item) => ({ ...item, keyPlace: list.keyPlace })),
      place: list.keyPlace,
    };
  });
  if (diagnostics.length) throw new InputError(diagnostics);

  const name = entries.get('name');
  return {
    source,
    name: name?.kind === 'text' ? name.text : baseName(file).replace(studyEnding, ''),
    prompts,
    models,
    settings,
    vary,
  };
}

/** One value stands for a list of it. */
function listedValues(key: string, list: Tree | undefined, diagnostics: Diagnostic[]): Tree[] {
  if (list?.kind !== 'list') return list && list.kind !== 'null' ? [list] : [];
  if (list.items.length === 0)
    diagnostics.push(error(list.place, `${key} must not be empty. List a value, or remove it.`));
  return [...new Map(list.items.map((item) => [yamlText(item), item])).values()];
}

/** `examples: { seed: [0, 1] }` is `examples.seed: [0, 1]`. */
function dotted(entries: Map<string, Tree>, prefix = ''): [string, Tree][] {
  return [...entries].flatMap(([key, value]): [string, Tree][] =>
    value.kind === 'map' ? dotted(value.entries, `${prefix}${key}.`) : [[prefix + key, value]],
  );
}
