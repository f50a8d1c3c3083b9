import { withModelSetting } from '../prompt/modelEdit';
import { ownSettingsPath, parsePrompt } from '../prompt/prompty';
import { withFrontMatter, withSettingAt } from '../prompt/settingEdit';
import type { RunHeader } from '../runs/run';
import { applyOverrides } from '../settings/overrides';
import { entriesOf, find, itemsOf, mapOf, type Path, type Tree } from '../settings/tree';
import { treeAt } from '../settings/yamlEdit';
import { yamlText } from '../settings/yamlText';
import { closestDataset, settingsOfRun, settingsOfStudy, type Paths } from './runSettings';

interface UsedRun {
  /** The prompt's whole new text. */
  text: string;
  /** The settings in which the prompt then still differs from the run, as in "data.limit". */
  differing: string[];
}

// They change no answer.
const pacing = ['device', 'concurrency', 'requestsPerMinute', 'timeout'];

/**
 * A prompt, whose text is now `text`, with the settings that a study gave one of its runs. Settings that the study did
 * not set stay as they are, and so does the prompt's choice of rows, unless the study varied that.
 */
export function withSettingsOfRun(header: RunHeader, text: string, paths: Paths): UsedRun {
  const { file } = header.prompt;
  const wanted = settingsOfRun(header, paths);
  const datasets = itemsOf(find(settingsIn(file, text), ['data']));
  const own = closestDataset(datasets, find(wanted, ['data']), file, paths);
  const { set, varied, indifferent } = settingsOfStudy(header);

  const isWritten = ([name, key]: Path) => {
    if (name !== 'data' || key === 'clean') return true;
    const isVaried = varied.some((path) => path[0] === name && path[1] === key);
    // These only say which rows the study measured on.
    if (key === 'file') return false;
    if (key === 'limit') return isVaried;
    if (key === 'split') return isVaried || usesTrainingPart(wanted);
    // The columns of another file say nothing about the prompt's own.
    return own !== undefined && (key !== 'where' || isVaried);
  };
  // A prompt that names no data gets the study's, without which it could not run.
  const dataKeys = [...entriesOf(find(wanted, ['data'])).keys()].filter((key) => key !== 'limit');
  const lacked = find(datasets[0], ['file']) ? [] : dataKeys.map((key) => ['data', key]);

  const edited = [...lacked, ...set.filter(isWritten)].reduce((before, path) => {
    const model = modelAfter(find(settingsIn(file, before), ['model']), find(wanted, ['model']), path[1]);
    return withFrontMatter(file, before, (yaml) =>
      path[0] === 'model'
        ? withModelSetting(yaml, model)
        : homesOf(yaml, path, own).reduce((all, home) => withSettingAt(all, home, find(wanted, path)), yaml),
    );
  }, text);

  const after = settingsIn(file, edited);
  const result = mapOf([...entriesOf(after), ['data', find(after, ['data', own ?? 0]) ?? mapOf([])]]);
  const ignored = [...indifferent, ...pacing.map((key) => `model.${key}`)];
  const matters = (key: string) => !ignored.includes(key) && !key.startsWith('model.price.');
  return { text: edited, differing: differences(result, wanted).filter(matters) };
}

function settingsIn(file: string, text: string): Tree {
  return applyOverrides(parsePrompt(file, text).prompt.settings, []);
}

function usesTrainingPart(settings: Tree): boolean {
  const has = (...path: string[]) => find(settings, path) !== undefined;
  const learns = has('learn') || has('model', 'baseline') || has('answer', 'threshold');
  return (has('examples') || (learns && !has('learn', 'from'))) && !has('examples', 'from');
}

/** Where a setting is written. One of the data goes to the run's own dataset, or to each if the run was on none. */
function homesOf(yaml: string, [name, ...rest]: Path, own: number | undefined): Path[] {
  const home = [...ownSettingsPath, name!];
  const list = name === 'data' ? [...itemsOf(treeAt(yaml, home)).keys()] : [];
  return list.length
    ? list.filter((i) => i === (own ?? i)).map((i) => [...home, i, ...rest])
    : [[...home, ...rest]];
}

/** The prompt's model with one `key` of the run's, or without a key, the run's whole model. */
function modelAfter(current: Tree | undefined, run: Tree | undefined, key: PropertyKey | undefined): Tree {
  const [had, given] = [entriesOf(current), entriesOf(run)];
  const isSameKind = ['url', 'baseline', 'column'].every((name) => had.has(name) === given.has(name));
  const isKept = (name: string) => (key === undefined ? isSameKind && pacing.includes(name) : name !== key);
  return mapOf([
    ...[...had].filter(([name]) => isKept(name)),
    ...[...given].filter(([name]) => name === (key ?? name)),
  ]);
}

const textOf = (tree: Tree | undefined) => (tree && tree.kind !== 'null' ? yamlText(tree) : undefined);

function differences(a: Tree | undefined, b: Tree | undefined, path: string[] = []): string[] {
  const areMaps = [a, b].every((one) => !one || one.kind === 'map' || one.kind === 'null');
  if (!areMaps || path[0] === 'labels') return textOf(a) === textOf(b) ? [] : [path.join('.')];
  const keys = new Set([...entriesOf(a).keys(), ...entriesOf(b).keys()]);
  return [...keys].flatMap((key) => differences(find(a, [key]), find(b, [key]), [...path, key]));
}
