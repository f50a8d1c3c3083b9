import type { Files } from '../data/files';
import { parsePrompt } from '../prompt/prompty';
import type { RunHeader } from '../runs/run';
import { applyOverrides, mergedByKey, parseOverride, pathOf, type Override } from '../settings/overrides';
import { entriesOf, find, itemsOf, mapOf, treeOf, type Path, type Tree } from '../settings/tree';
import { asWritten } from './promptSettings';
import { readStudy } from './studyFile';

// The settings of a study's run, worked out from what the run stored.

export type Paths = Pick<Files, 'resolve' | 'relative' | 'exists'>;

/** The paths of what the study and its flags set for this run. */
export function settingsOfStudy({ study, overrides }: RunHeader) {
  const { vary } = readStudy(study!.file, study!.text);
  const leaves = ({ key, value }: Override): Path[] => {
    const path = pathOf(key);
    // One answer turns a whole list of labels into a map.
    if (path[0] === 'labels') return [['labels']];
    if (path.length > 1 || !mergedByKey.includes(key) || value.kind === 'null') return [path];
    const written = find(applyOverrides(undefined, [{ key, value }]), [key]);
    const maps = key === 'data' ? itemsOf(written) : [written];
    return maps.flatMap((map) => [...entriesOf(map).keys()].map((inner) => [key, inner]));
  };
  // A run stands for every value of a setting that made no difference to it.
  const indifferent = vary
    .filter(({ key, values }) => values.length > 1 && !(key in study!.vary))
    .map(({ key }) => key);
  const given = overrides.map(parseOverride).filter(({ key }) => !indifferent.includes(key));
  // What another value of a varied setting would have written is undone by this one.
  const varied = vary
    .filter(({ key }) => given.some((one) => one.key === key))
    .flatMap(({ key, values }) => values.flatMap((value) => leaves({ key, value })));
  return { set: [...given.flatMap(leaves), ...varied], varied, indifferent };
}

/** All of the run's settings as its prompt would write them, with its one dataset as `data`. */
export function settingsOfRun(header: RunHeader, paths: Paths): Tree {
  const { prompt, study, overrides, settings } = header;
  const all = applyOverrides(
    parsePrompt(prompt.file, prompt.text).prompt.settings,
    overrides.map(parseOverride),
  );
  const datasets = itemsOf(find(all, ['data']));
  const index = closestDataset(datasets, treeOf(settings.data), study!.file, paths) ?? 0;
  const files = new Map([
    ['data.file', settings.data.file],
    ['examples.from', settings.examples?.from.file],
    ['examples.from.file', settings.examples?.from.file],
    ['learn.from', settings.learn?.from.file],
    ['learn.from.file', settings.learn?.from.file],
  ]);
  return asWritten(mapOf([...entriesOf(all), ['data', datasets[index]!]]), [], (value, key) => {
    // Only what the prompt itself wrote has a place.
    if (value.place) return undefined;
    const model = key === 'model.id' ? paths.resolve(value.text, study!.file) : undefined;
    if (model && paths.exists(model)) return `./${paths.relative(model, prompt.file)}`;
    const file = key === 'template.file' ? templateNamed(header, value.text, paths) : files.get(key);
    return file && paths.relative(file, prompt.file);
  });
}

/** The file that the study or a flag named. It may have led to another, which is the one that the run stores. */
function templateNamed({ prompt, study, sources = [] }: RunHeader, written: string, paths: Paths) {
  const named = [study!.file, undefined].map((namedIn) => paths.resolve(written, namedIn));
  return named.find((file) => sources.some((source) => source.file === file)) ?? prompt.template?.file;
}

/** Which of the datasets is the run's, if any is its file. Several may be parts of one file. */
export function closestDataset(
  datasets: Tree[],
  run: Tree | undefined,
  namedIn: string,
  paths: Paths,
): number | undefined {
  const fileOf = (dataset: Tree | undefined) => {
    const name = find(dataset, ['file']);
    return name?.kind === 'text' ? paths.resolve(name.text, name.place?.file ?? namedIn) : undefined;
  };
  const alike = [...datasets.keys()].filter((i) => fileOf(datasets[i]) === fileOf(run));
  return alike.find((i) => whereOf(datasets[i]) === whereOf(run)) ?? alike[0];
}

function whereOf(dataset: Tree | undefined): string {
  const valuesOf = (tree: Tree) =>
    (tree.kind === 'list' ? tree.items : [tree]).map((one) => 'text' in one && one.text);
  return JSON.stringify(
    [...entriesOf(find(dataset, ['where']))].map(([key, value]) => [key, valuesOf(value)]).sort(),
  );
}
