import { requireComputed, type Dataset } from '../data/dataset';
import type { Files } from '../data/files';
import { InputError, inputError, isError, warning, type Diagnostic } from '../diagnostics';
import { exampleSource, noteOnScarceExamples, type Pool } from '../examples/examples';
import {
  checkGoldLists,
  checkReviews,
  doubtsAbout,
  labelsFor,
  openLabelled,
  type Opened,
} from '../gold/opened';
import { prepare, type Prepared } from '../parts/prepare';
import { planParameters } from '../predictors/asking/ownParameters';
import { predictorFor } from '../predictors/kinds/predictorFor';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { rowNamesIn } from '../prompt/exampleLoop';
import type { Prompt } from '../prompt/prompty';
import { bindVariables, type Context } from '../prompt/variables';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings } from '../settings/schema';
import { normalizeLineEnds } from '../source';
import { exampleDataset, exampleSettings, withDataset } from './namedDatasets';
import { bindToHeldOut } from './otherData';
import { poolOf, trainingPool } from './pool';
import { columnsShown, textColumnsOf } from './textColumns';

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
    ? await ofExamples(() => poolOf(other, data, prepared, bound))
    : trainingPool(data, prepared, bound);
  const isPrompted = predictorFor(settings).reads === 'prompt';
  if (isPrompted && bound.bindings.variables.get('examples')?.kind === 'examples') {
    const { settings: _, ...rows } = pool!;
    bound.examples = exampleSource(rows, labels, settings.examples!, placeOf('examples'));
    const note = noteOnScarceExamples(bound.examples, labels);
    if (note) warnings.push(warning(placeOf('examples'), note));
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
  const predictor = predictorFor(settings);
  const { textColumns, isTextUnclear } = textColumnsOf(data, bindings.columnsRead, settings.model?.column);
  if (predictor.reads !== 'predictions') {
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
      isTextUnclear,
      dataFile: data.file,
      goldNames: data.goldNames,
      parameters: planParameters(prompt, read, predictor, context.include),
      sentFiles: [source.file, data.file, ...(examples ? [examples.file] : []), ...included],
    },
    warnings: diagnostics,
    included,
  };
}

function openExamples({ settings }: Opened, read: ReadSettings, files: Files) {
  const given = exampleSettings(read, settings);
  if (!given) return undefined;
  return openLabelled(given, (...path) => read.placeOf('examples', 'from', ...path), files, {
    labels: read.settings.labels,
  });
}
