import { contentColumns, layoutOf, requireComputed, type Layout } from '../data/dataset';
import { exampleSource, type Pool } from '../data/examples';
import { hash } from '../data/hash';
import { stratifiedSample } from '../data/sample';
import { InputError, inputError, isError, warning, type Diagnostic } from '../diagnostics';
import { baseName } from '../format';
import { findName } from '../names';
import type { BoundPrompt } from '../prompt/boundPrompt';
import type { Prompt } from '../prompt/prompty';
import { bindVariables, columnFor, type Bindings, type Context } from '../prompt/variables';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings } from '../settings/schema';
import { normalizeLineEnds } from '../source';
import { jsonOfData } from '../template/values';
import type { Files } from './ports';
import {
  checkGoldLists,
  checkReviews,
  doubtsAbout,
  labelsFor,
  open,
  prepare,
  type Opened,
  type Prepared,
} from './prepare';

export interface Bound {
  data: Opened;
  prepared: Prepared;
  /** What examples come from: a dataset of its own, or the training part of `data`. */
  pool?: Pool & { settings: DatasetSettings };
  prompt: BoundPrompt;
  /** Every file that was read. */
  sources: string[];
  warnings: Diagnostic[];
}

/** Reads the `index`th dataset and the examples, and ties the template to them. */
export async function bindToDataset(
  prompt: Prompt,
  read: ReadSettings,
  index: number,
  files: Files,
  needsGold = true,
): Promise<Bound> {
  const { settings, placeOf } = read;
  const data = await open(settings.data[index]!, (...path) => placeOf('data', index, ...path), files, {
    needsGold,
    labels: settings.labels,
  });
  const other = await openExamples(data, read, files);
  // A file that is only to be labelled may hold any gold.
  const usesGold = needsGold || !settings.labels || data.settings.split !== undefined;
  for (const opened of [...(usesGold ? [data] : []), ...(other ? [other] : [])]) {
    checkReviews(opened, opened === data ? 'data' : 'examples.from');
    checkGoldLists(opened);
  }
  const labels = labelsFor(data, read);
  const doubts = doubtsAbout(data, labels);
  if (doubts.length) throw new InputError(doubts);
  if (settings.examples && !other && !data.settings.split) {
    const message =
      'The examples have no source. Name a file in examples.from, or set aside a training part with data.split.';
    throw inputError(placeOf('examples'), message);
  }

  const exampleLayout = settings.examples && (other ?? data).dataset;
  const { bound, warnings, included } = bindTemplate(
    prompt,
    read,
    { data: data.dataset, examples: exampleLayout, labels },
    files,
  );
  const prepared = prepare(data, labels, bound.textColumns, other?.settings);
  const pool = other ? poolOf(other, data, bound) : trainingPool(data, prepared, bound);
  const isPrompted = !settings.model?.baseline && !settings.model?.column;
  if (isPrompted && bound.bindings.variables.get('examples')?.kind === 'examples') {
    const { settings: _, ...rows } = pool!;
    bound.examples = exampleSource(rows, labels, settings.examples!, placeOf('examples'));
  } else if (isPrompted && settings.examples) {
    const message =
      'The template does not use the examples. Add {% for example in examples %}, or remove the setting.';
    warnings.push(warning(placeOf('examples'), message, { kind: 'unusedExamples' }));
  }
  const sources = [...new Set([data.dataset.file, (other ?? data).dataset.file, ...included])];
  const all = [
    ...prompt.notes.filter(({ severity }) => severity !== 'hint'),
    ...warnings,
    ...data.dataset.warnings,
    ...(other?.dataset.warnings ?? []),
  ];
  return { data, prepared, pool, prompt: bound, sources, warnings: all };
}

/** Ties the template's names to columns. The result has no examples yet. */
export function bindTemplate(
  prompt: Prompt,
  { settings }: ReadSettings,
  { data, examples, labels }: Pick<Context, 'data' | 'examples' | 'labels'>,
  files: Files,
): { bound: BoundPrompt; warnings: Diagnostic[]; included: string[] } {
  const included: string[] = [];
  const context = {
    data,
    examples,
    labels,
    areLabelsSet: settings.labels !== undefined,
    hasRows: settings.answer?.rowsPerRequest !== undefined,
    include(path: string) {
      const file = files.resolveInside(path, prompt.source.file);
      included.push(file);
      return normalizeLineEnds(files.readText(file, undefined));
    },
  };
  const { bindings, diagnostics } = bindVariables(prompt, context);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  const predictions = findName(data.columns, settings.model?.column ?? '');
  const others = contentColumns(data).filter((column) => column !== predictions);
  const textColumns = data.text ?? (bindings.columnsRead.length ? bindings.columnsRead : others);
  if (!settings.model?.column) {
    requireComputed(data, [...textColumns, ...bindings.columnsRead]);
    if (examples) requireComputed(examples, columnsShown(bindings));
  }
  const { source, template } = prompt;
  return {
    bound: {
      source,
      template,
      bindings,
      labels,
      textColumns,
      dataFile: data.file,
      goldNames: data.goldNames,
    },
    warnings: diagnostics,
    included,
  };
}

function openExamples({ settings }: Opened, read: ReadSettings, files: Files) {
  const from = read.settings.examples?.from;
  if (!from) return undefined;
  const { where, split, limit, ...columnSettings } = settings;
  const given = read.examplesInherit ? { ...columnSettings, file: from.file } : from;
  return open(given, (...path) => read.placeOf('examples', 'from', ...path), files, {
    labels: read.settings.labels,
  });
}

function trainingPool({ dataset, settings }: Opened, { training }: Prepared, { textColumns }: BoundPrompt) {
  const name = `the training part of ${baseName(dataset.file)}`;
  return training && { name, settings, layout: layoutOf(dataset), rows: training, textColumns };
}

function poolOf(opened: Opened, data: Opened, bound: BoundPrompt) {
  const { dataset, settings } = opened;
  const textColumns = poolTextColumns(data.dataset, bound.textColumns, dataset, bound.bindings);
  requireComputed(dataset, textColumns);
  const { training, labelled } = prepare(opened, bound.labels, textColumns, data.settings);
  const rows = stratifiedSample(training ?? labelled, settings.limit);
  return { name: baseName(dataset.file), settings, layout: layoutOf(dataset), rows, textColumns };
}

/** The pool's columns that match the evaluated rows' text, by name or else by what the template shows of examples. */
function poolTextColumns(data: Layout, textColumns: number[], pool: Layout, bindings: Bindings): number[] {
  if (pool.text) return pool.text;
  const counterparts = textColumns.map((column) => {
    const variables = [...data.inputs].filter(([, input]) => input === column).map(([variable]) => variable);
    return [...variables, data.columns[column]!]
      .map((name) => columnFor(pool, name))
      .find((found) => found >= 0 && !pool.gold.includes(found));
  });
  if (counterparts.length && counterparts.every((column) => column !== undefined)) return counterparts;
  const shown = columnsShown(bindings);
  return contentColumns(pool).filter((column) => shown.length === 0 || shown.includes(column));
}

function columnsShown({ exampleFields }: Bindings): number[] {
  return [...exampleFields.values()].flatMap((field) => (field === 'group' ? [] : field.column));
}

/** Equal for two prompts that ask the same of any row, whichever rows are evaluated and however answers are read. */
export function fingerprintOf({ source, bodyStart }: Prompt, { prompt, data }: Bound): string {
  const { labels, bindings, examples, textColumns } = prompt;
  const { columns } = data.dataset;
  const names = [...bindings.variables].map(([name, bound]) => [
    name,
    'column' in bound ? columns[bound.column] : bound,
  ]);
  const shown = examples?.settings.pick === 'fixed' ? examples.chosen : examples?.candidates.flat();
  const parts = [
    labels,
    names,
    textColumns.map((column) => columns[column]),
    data.settings.clean ?? [],
    examples?.settings,
    shown?.map(({ cells, gold }) => [cells, gold]),
  ];
  return hash(source.text.slice(bodyStart), jsonOfData(parts));
}
