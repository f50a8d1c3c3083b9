import { contentColumns, layoutOf, requireComputed, type Dataset, type Layout } from '../data/dataset';
import type { Files } from '../data/files';
import { hash } from '../data/hash';
import { plainText, withoutIdentifiers } from '../data/textColumns';
import { InputError, inputError, isError, warning, type Diagnostic } from '../diagnostics';
import { exampleSource, type Pool } from '../examples/examples';
import { baseName } from '../format';
import { givesGoldAway } from '../gold/guessColumns';
import {
  checkGoldLists,
  checkReviews,
  doubtsAbout,
  labelsFor,
  openLabelled,
  type Opened,
} from '../gold/opened';
import { findName, quote, quoteAll } from '../names';
import { limitRows } from '../parts/limit';
import { prepare, type Prepared } from '../parts/prepare';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { rowNamesIn } from '../prompt/exampleLoop';
import { planParameters } from '../prompt/ownParameters';
import type { Prompt } from '../prompt/prompty';
import { bindVariables, columnFor, type Bindings, type Context } from '../prompt/variables';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings } from '../settings/schema';
import { normalizeLineEnds } from '../source';
import { jsonOfData } from '../template/values';
import { exampleDataset, exampleSettings, withDataset } from './namedDatasets';
import { bindToHeldOut } from './otherData';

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
  if (read.own)
    return bindToHeldOut(
      prompt,
      read,
      await bindToDataset(prompt, read.own, 0, files, needsGold),
      files,
      needsGold,
    );
  const { settings, placeOf } = read;
  const data = await openLabelled(
    settings.data[index]!,
    (...path) => placeOf('data', index, ...path),
    files,
    {
      needsGold,
      labels: settings.labels,
    },
  );
  const ofExamples = <T>(work: () => T | Promise<T>) => withDataset(exampleDataset(read, index), work);
  const other = await ofExamples(() => openExamples(data, read, files));
  // A file that is only to be labelled may hold any gold.
  const usesGold = needsGold || !settings.labels || data.settings.split !== undefined;
  const checkGold = (opened: Opened) => {
    checkReviews(opened, opened === data ? 'data' : 'examples.from');
    checkGoldLists(opened);
  };
  if (usesGold) checkGold(data);
  if (other) await ofExamples(() => checkGold(other));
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
  const pool = other
    ? await ofExamples(() => poolOf(other, data, bound))
    : trainingPool(data, prepared, bound);
  const isPrompted = !settings.model?.baseline && !settings.model?.column;
  if (isPrompted && bound.bindings.variables.get('examples')?.kind === 'examples') {
    const { settings: _, ...rows } = pool!;
    bound.examples = exampleSource(rows, labels, settings.examples!, placeOf('examples'));
  } else if (isPrompted && settings.examples) {
    const message =
      'The template does not use the examples. Add {% for example in examples %}, or remove the setting.';
    warnings.push(
      warning(placeOf('examples'), message, { code: 'unusedExamples', rowNames: rowNamesIn(bound.bindings) }),
    );
  }
  const sources = [...new Set([data.dataset.file, (other ?? data).dataset.file, ...included])];
  return { data, prepared, pool, prompt: bound, sources, warnings };
}

/** Ties the template's names to columns. The result has no examples yet. */
export function bindTemplate(
  prompt: Prompt,
  read: ReadSettings,
  { data, examples, labels }: Pick<Context, 'examples' | 'labels'> & { data: Dataset },
  files: Files,
): { bound: BoundPrompt; warnings: Diagnostic[]; included: string[] } {
  const { settings } = read;
  const included: string[] = [];
  const context = {
    data,
    examples,
    labels,
    areLabelsSet: settings.labels !== undefined,
    hasRows: settings.answer?.rowsPerRequest !== undefined,
    include: (path: string) => {
      const file = files.resolveInside(path, prompt.source.file);
      included.push(file);
      return normalizeLineEnds(files.readText(file, undefined));
    },
  };
  const { bindings, diagnostics } = bindVariables(prompt, context);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  const textColumns = data.text ?? defaultTextColumns(data, bindings.columnsRead, read);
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
      parameters: planParameters(prompt, read, context.include),
      sentFiles: [source.file, data.file, ...(examples ? [examples.file] : []), ...included],
    },
    warnings: diagnostics,
    included,
  };
}

/** Those that the template reads. If it reads none, the one that is plainly the text. */
function defaultTextColumns(
  data: Dataset,
  inTemplate: number[],
  { settings: { model }, placeOf }: ReadSettings,
): number[] {
  const {
    columns,
    table: { records },
    gold,
  } = data;
  if (inTemplate.length) return withoutIdentifiers(records, columns, inTemplate);
  const others = contentColumns(data).filter((column) => column !== findName(columns, model?.column ?? ''));
  const isGold = (column: number) =>
    gold.length === 1 && givesGoldAway(records, column, ({ cells }) => cells[gold[0]!]!);
  const plain = plainText(
    records,
    columns,
    others.length > 1 ? others.filter((column) => !isGold(column)) : others,
  );
  if (plain !== undefined) return [plain];
  if (model?.baseline !== 'tfidf') return withoutIdentifiers(records, columns, others);
  throw inputError(
    placeOf('model', 'baseline'),
    `It is unclear which of the columns ${quoteAll(others.map((column) => columns[column]!))} the baseline should read. Name them with data.text.`,
    {
      code: 'unsettled',
      choices: others.map((column) => ({
        title: `Read the column ${quote(columns[column]!)}`,
        setting: ['data', 'text'],
        value: columns[column]!,
      })),
    },
  );
}

function openExamples({ settings }: Opened, read: ReadSettings, files: Files) {
  const given = exampleSettings(read, settings);
  if (!given) return undefined;
  return openLabelled(given, (...path) => read.placeOf('examples', 'from', ...path), files, {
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
  const rows = limitRows(training ?? labelled, settings.limit);
  return { name: baseName(dataset.file), settings, layout: layoutOf(dataset), rows, textColumns };
}

/** The pool's columns that match the evaluated rows' text, by name or else by what the template shows of examples. */
function poolTextColumns(data: Layout, textColumns: number[], pool: Dataset, bindings: Bindings): number[] {
  if (pool.text) return pool.text;
  const counterparts = textColumns.map((column) => {
    const variables = [...data.inputs].filter(([, input]) => input === column).map(([variable]) => variable);
    return [...variables, data.columns[column]!]
      .map((name) => columnFor(pool, name))
      .find((found) => found >= 0 && !pool.gold.includes(found));
  });
  if (counterparts.length && counterparts.every((column) => column !== undefined)) return counterparts;
  const shown = columnsShown(bindings);
  const columns = contentColumns(pool).filter((column) => shown.length === 0 || shown.includes(column));
  const plain = shown.length === 0 ? plainText(pool.table.records, pool.columns, columns) : undefined;
  return plain === undefined ? withoutIdentifiers(pool.table.records, pool.columns, columns) : [plain];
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
