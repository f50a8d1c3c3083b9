import { labelRows, openDataset, type Dataset, type LabelledRow } from '../data/dataset';
import { chooseExamples, type ExamplePool } from '../data/examples';
import { labelsFromGold, mostLabels, resolveLabels, type Label } from '../data/labels';
import { InputError, inputError, isError, warning, type Diagnostic } from '../diagnostics';
import { count } from '../format';
import { quote } from '../names';
import type { BoundPrompt } from '../prompt/boundPrompt';
import type { Prompt } from '../prompt/prompty';
import { bindVariables, columnFor, type Bindings } from '../prompt/variables';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings, ExampleSettings } from '../settings/schema';
import type { Path } from '../settings/tree';
import type { Files } from './ports';

export interface Bound {
  /** With absolute paths. */
  settings: { data: DatasetSettings; examples?: ExampleSettings };
  dataset: Dataset;
  labelled: LabelledRow[];
  prompt: BoundPrompt;
  warnings: Diagnostic[];
}

/** Reads the `index`th dataset and the examples, and ties the template to them. */
export function bindToDataset(prompt: Prompt, read: ReadSettings, index: number, files: Files): Bound {
  const { settings, placeOf } = read;
  const open = (given: DatasetSettings, ...path: Path) => {
    const place = placeOf(...path, 'file');
    const resolved = { ...given, file: files.resolve(given.file, place?.file) };
    const dataset = openDataset(files.readTable(resolved, place), resolved, (...rest) =>
      placeOf(...path, ...rest),
    );
    return { settings: resolved, dataset };
  };

  const { settings: data, dataset } = open(settings.data[index]!, 'data', index);
  const labels = labelsFor(dataset, read, index);
  const labelled = labelRows(dataset, labels);
  const from = settings.examples?.from;
  const pool =
    from &&
    open(read.examplesInherit ? { ...data, file: from.file, limit: undefined } : from, 'examples', 'from');

  const context = {
    data: dataset,
    examples: pool?.dataset,
    labels,
    areLabelsSet: settings.labels !== undefined,
  };
  const { bindings, diagnostics } = bindVariables(prompt, context);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  const textColumns = dataset.text ?? bindings.columnsRead;

  let examples: ExamplePool | undefined;
  if (pool && bindings.variables.get('examples')?.kind === 'examples') {
    const { rows: _, ...layout } = pool.dataset;
    const rows = labelRows(pool.dataset, labels);
    const poolText = poolTextColumns(dataset, textColumns, pool.dataset, bindings);
    examples = chooseExamples(
      { layout, rows, textColumns: poolText },
      labels,
      settings.examples!,
      placeOf('examples'),
    );
  } else if (pool) {
    const message =
      'The template does not use the examples. Add {% for example in examples %}, or remove the setting.';
    diagnostics.push(warning(placeOf('examples'), message));
  }

  return {
    settings: { data, examples: pool && { ...settings.examples!, from: pool.settings } },
    dataset,
    labelled,
    prompt: { source: prompt.source, template: prompt.template, bindings, labels, textColumns, examples },
    warnings: diagnostics,
  };
}

function labelsFor(dataset: Dataset, { settings, placeOf }: ReadSettings, index: number): Label[] {
  if (settings.labels) return resolveLabels(settings.labels, (i) => placeOf('labels', i));
  const names = labelsFromGold(dataset.rows.map(({ cells }) => cells[dataset.gold]!));
  const place = placeOf('data', index, 'label');
  if (names.length > mostLabels) {
    const column = quote(dataset.columns[dataset.gold]!);
    throw inputError(
      place,
      `The column ${column} has ${count(names.length)} distinct values, and there can be at most 1,000 labels. Is it the gold column?`,
    );
  }
  return resolveLabels(
    names.map((name) => ({ name, answer: name })),
    () => place,
  );
}

/** The pool's columns that match the evaluated rows' text, by name or else by what the template shows of examples. */
function poolTextColumns(data: Dataset, textColumns: number[], pool: Dataset, bindings: Bindings): number[] {
  if (pool.text) return pool.text;
  const counterparts = textColumns.map((column) => {
    const variables = [...data.inputs].filter(([, input]) => input === column).map(([variable]) => variable);
    return [...variables, data.columns[column]!]
      .map((name) => columnFor(pool, name))
      .find((found) => found >= 0);
  });
  if (counterparts.length && counterparts.every((column) => column !== undefined)) return counterparts;
  return [...new Set(bindings.exampleFields.values())].filter((column) => column !== pool.gold);
}
