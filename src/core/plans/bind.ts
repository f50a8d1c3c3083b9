import { requireComputed, type Dataset } from '../data/dataset';
import type { Files } from '../data/files';
import { InputError, inputError, isError, warning, type Diagnostic } from '../diagnostics';
import { exampleSource, noteOnScarceExamples, type Pool } from '../examples/examples';
import { checkReviews, openLabelled, type Opened } from '../gold/opened';
import { prepare, type Prepared } from '../parts/prepare';
import { planParameters } from '../predictors/asking/ownParameters';
import { isGenerated } from '../predictors/asking/planAnswer';
import { asksToFitThresholds } from '../predictors/asking/planDecision';
import { predictorFor } from '../predictors/kinds/predictorFor';
import type { Lessons } from '../predictors/predictor';
import type { BoundPrompt } from '../prompt/boundPrompt';
import { rowNamesIn } from '../prompt/exampleLoop';
import type { Prompt } from '../prompt/prompty';
import { checkTemplateFile } from '../prompt/templateFile/doubts';
import { withTemplateFile } from '../prompt/templateFile/withTemplateFile';
import { bindVariables, type Context } from '../prompt/variables';
import type { ReadSettings, RowSource } from '../settings/read';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { ExampleSettings } from '../settings/schema';
import { normalizeLineEnds } from '../source';
import { shapeOf, type TaskShape } from '../tasks/task';
import { sourceDataset, sourceSettings, withDataset } from './namedDatasets';
import { bindToHeldOut } from './otherData';
import { fieldsOfSchema, statedFields, withGoldOf } from './planFields';
import { checkGoldShape, planTask } from './planTask';
import { lessonsOf, poolOf, trainingPool } from './pool';
import { columnsShown, textColumnsOf } from './textColumns';

export interface Bound {
  data: Opened;
  prepared: Prepared;
  /** What examples come from: a dataset of its own, or the training part of `data`. */
  pool?: Pool & { settings: DatasetSettings };
  /** What a readout learns from. */
  lessons?: Lessons;
  prompt: BoundPrompt;
  /** Every file that was read. */
  sources: string[];
  warnings: Diagnostic[];
}

/** Reads the `index`th dataset and the examples, and ties the template to them. */
export async function bindToDataset(
  prompt: Prompt,
  written: ReadSettings,
  index: number,
  files: Files,
  needsGold = true,
): Promise<Bound> {
  if (written.own) {
    const own = await bindToDataset(prompt, written.own, 0, files, needsGold);
    return bindToHeldOut(prompt, withGoldOf(own.prompt.fields, written), own, files, needsGold);
  }
  const fields = await statedFields(prompt, written, index, files, needsGold);
  const read = withGoldOf(fields, written);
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
  const predictor = predictorFor(settings);
  const reading = <T>(source: RowSource, work: () => T | Promise<T>) =>
    withDataset(sourceDataset(read, source, index), work);
  const other = await reading('examples', () => openSource('examples', data, read, files));
  const taught =
    predictor.fitsReadout === true || predictor.reads === 'text'
      ? await reading('learn', () => openSource('learn', data, read, files))
      : undefined;
  // A file that is only to be labelled may hold any gold.
  const usesGold =
    needsGold || !settings.labels || data.settings.split !== undefined || predictor.fitsReadout;
  if (usesGold) checkReviews(data);
  const shape = planTask(data, read, fields, usesGold);
  if (settings.examples && !other && !data.settings.split) {
    const message =
      'The examples have no source. Name a file in examples.from, or set aside a training part with data.split.';
    throw inputError(placeOf('examples'), message);
  }

  const exampleLayout = settings.examples && (other ?? data).dataset;
  const { bound, warnings, included } = bindTemplate(
    prompt,
    read,
    { data: data.dataset, examples: exampleLayout, shape },
    files,
  );
  const allSettings = [data, other, taught].map((opened) => opened?.settings);
  const prepared = prepare(data, shape, bound.textColumns, allSettings);
  const poolIn = (source: RowSource, opened: Opened) =>
    reading(source, () => {
      checkReviews(opened, `${source}.from`);
      checkGoldShape(opened, shape);
      return poolOf(opened, data, prepared, bound, allSettings);
    });
  const ofExamples = other ? await poolIn('examples', other) : trainingPool(data, prepared, bound);
  const toLearn = taught ? await poolIn('learn', taught) : ofExamples;
  const lessons = predictor.fitsReadout ? lessonsOf(toLearn, data, prepared, bound) : undefined;
  // A baseline learns from the same rows as the readout that it stands in for.
  const pool = predictor.fitsReadout ? ofExamples : toLearn;
  if (lessons) bound.sentFiles = [...new Set([...bound.sentFiles, lessons.layout.file])];
  const trainsOnPool = (lessons && !taught) ?? asksToFitThresholds(settings);
  const isPrompted = predictor.reads === 'prompt';
  if (isPrompted && bound.bindings.variables.get('examples')?.kind === 'examples') {
    const { settings: _, ...rows } = pool!;
    bound.examples = exampleSource(rows, shape, settings.examples!, placeOf('examples'));
    const note = noteOnScarceExamples(bound.examples, shape.labels);
    if (note) warnings.push(warning(placeOf('examples'), note));
  } else if (isPrompted && settings.examples && asksForExamples(settings.examples) && !trainsOnPool) {
    const message =
      'The template does not use the examples. Add {% for example in examples %}, or remove the setting.';
    warnings.push(
      warning(placeOf('examples'), message, { code: 'unusedExamples', rowNames: rowNamesIn(bound.bindings) }),
    );
  }
  const sources = [
    ...new Set([data.dataset.file, (other ?? data).dataset.file, (taught ?? data).dataset.file, ...included]),
  ];
  return { data, prepared, pool, lessons, prompt: bound, sources, warnings };
}

/** Ties the template's names to columns. The result has no examples yet. */
export function bindTemplate(
  prompt: Prompt,
  read: ReadSettings,
  { data, examples, shape }: Pick<Context, 'examples'> & { data: Dataset; shape: TaskShape },
  files: Files,
): { bound: BoundPrompt; warnings: Diagnostic[]; included: string[] } {
  const { settings } = read;
  const application = withTemplateFile(prompt, read, files);
  const included = [...(application?.kept.files ?? [])];
  const context = {
    data,
    examples,
    ...shapeOf(shape),
    areLabelsSet: settings.labels !== undefined,
    hasRows: settings.answer?.rowsPerRequest !== undefined,
    include: (path: string) => {
      const file = files.resolveInside(path, prompt.source.file);
      included.push(file);
      return normalizeLineEnds(files.readText(file, undefined));
    },
  };
  const { bindings, diagnostics } = bindVariables(application?.prompt ?? prompt, context);
  if (application) diagnostics.push(...checkTemplateFile(application, read, data, bindings));
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  const predictor = predictorFor(settings);
  const { textColumns, isTextUnclear } = textColumnsOf(data, bindings.columnsRead, settings.model?.column);
  if (predictor.reads !== 'predictions') {
    requireComputed(data, [...textColumns, ...bindings.columnsRead]);
    if (examples) requireComputed(examples, columnsShown(bindings));
  }
  const { source, template } = application?.prompt ?? prompt;
  const { fields } = shape;
  const holdsSchema =
    fields !== undefined &&
    fieldsOfSchema(prompt, read, files).every(({ name }) => fields.some((field) => field.name === name));
  return {
    bound: {
      file: prompt.source.file,
      source,
      ...(application && { templateFile: application.kept }),
      template,
      bindings,
      ...shapeOf(shape),
      isScored: !isGenerated(settings, predictor, shape),
      textColumns,
      isTextUnclear,
      dataFile: data.file,
      goldNames: data.goldNames,
      parameters: planParameters(prompt, read, { predictor, shape, holdsSchema, include: context.include }),
      sentFiles: [prompt.source.file, data.file, ...(examples ? [examples.file] : []), ...included],
    },
    warnings: diagnostics,
    included,
  };
}

/** With none asked for, the setting only names the training rows. */
function asksForExamples({ count, perLabel }: ExampleSettings): boolean {
  return (count ?? perLabel) !== 0;
}

export function openSource(source: RowSource, { settings }: Opened, read: ReadSettings, files: Files) {
  const given = sourceSettings(read, source, settings);
  if (!given) return undefined;
  return openLabelled(given, (...path) => read.placeOf(source, 'from', ...path), files, {
    labels: read.settings.labels,
  });
}
