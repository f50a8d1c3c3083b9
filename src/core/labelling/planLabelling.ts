import { requireComputed, type Dataset } from '../data/dataset';
import type { Files } from '../data/files';
import type { Table } from '../data/table';
import { cleanRows } from '../data/text';
import { distinct, inputError, type Diagnostic } from '../diagnostics';
import { openLabelled } from '../gold/opened';
import { fitsThresholds, type AnswerPlan } from '../models/answer';
import { selectRows } from '../parts/prepare';
import { bindTemplate, bindToDataset, type Bound } from '../plans/bind';
import { fingerprintOf } from '../plans/fingerprint';
import { columnSettingsOf, sourceSettings } from '../plans/namedDatasets';
import { blamingFile, fitsOwnData } from '../plans/otherFile';
import { planRun, readPrompt, type Plan, type PromptInput } from '../plans/plan';
import { withGoldOf } from '../plans/planFields';
import { formGivenBy, formHint, savedFormOf, splitFormFlags, type SavedForm } from '../plans/savedForm';
import { planWarnings } from '../plans/warnings';
import { planPredictor, predictorFor } from '../predictors/kinds/predictorFor';
import type { Prompt } from '../prompt/prompty';
import { applyOverrides, textOverride } from '../settings/overrides';
import { readSettings, type ReadSettings } from '../settings/read';
import { find } from '../settings/tree';
import { namedFiles } from '../studies/namedFiles';
import type { Classifying } from './classify';
import type { EvidencePlan } from './evidence';
import { fittedTextsOf } from './goldSample';
import { columnsWithText, rowsToLabel, type RowToLabel } from './rowsToLabel';
import { checkDefaults, columnsGiven, requireColumnsGiven } from './sameInputs';

/** Plain data, so that it can cross from a worker. */
export interface LabellingPlan extends Classifying, EvidencePlan {
  table: Pick<Table, 'columns' | 'jsonColumns' | 'wantsMark' | 'reading'>;
  /** Every row of the file, in order, empty ones included. */
  rows: RowToLabel[];
  /** The files that it reads. */
  inputs: string[];
  /** What the prompt and the flags name, read or not. */
  named: string[];
}

/**
 * The prompt keeps the labels, examples and calibration that it is evaluated with. `file` takes its first dataset's
 * column settings, and nothing that would leave a row out. Flags that say how a file is saved are about `file`, and all
 * others are about the prompt.
 */
export async function planLabelling(
  input: PromptInput,
  file: string,
  files: Files,
  wantsShares = false,
): Promise<{ plans: [LabellingPlan]; diagnostics: Diagnostic[] }> {
  const { form, others } = splitFormFlags(input.overrides);
  const fileFlag = textOverride('data', file);
  const { prompt, read } = readPrompt({ ...input, overrides: [...others, fileFlag, ...form] });
  const hasOwnData = find(applyOverrides(prompt.settings, others), ['data', 0, 'file'])?.kind === 'text';
  const ownRead = hasOwnData
    ? readSettings(prompt.settings, others)
    : withSourcesOf(readSettings(prompt.settings, [...others, fileFlag]), read);
  const own = await bindToDataset(prompt, ownRead, 0, files, false);
  const { labels, examples, task } = own.prompt;
  if (labels.length === 0 && task !== 'text' && task !== 'fields')
    throw inputError(read.placeOf('labels'), 'There are no labels to choose from. List them under labels.');

  const path = files.resolve(file, undefined);
  const { dataset, bound, warnings } = await blamingFile(path, own, async () => {
    const data = await openToLabel(
      withGoldOf(own.prompt.fields, read),
      formGivenBy(form, read.settings.data[0]!),
      own,
      files,
    );
    return {
      dataset: data,
      ...bindTemplate(prompt, read, { data, examples: own.pool?.layout, shape: own.prompt }, files),
    };
  });
  bound.fitsOwnData =
    path !== own.data.dataset.file && predictorFor(read.settings).reads === 'prompt' && fitsOwnData(own);
  const ofDefaults = checkDefaults(bound, own, hasOwnData);
  const needsText = predictorFor(read.settings).reads !== 'predictions';
  const rows = rowsToLabel(
    dataset.table,
    cleanRows(dataset.rows, bound.textColumns, read.settings.data[0]!.clean, own.pool?.settings.clean),
    needsText ? columnsWithText(dataset.table, bound.textColumns) : [],
  );
  const { asking, warnings: ofAsking } = planPredictor(
    {
      prompt,
      read,
      layout: dataset,
      bound: {
        ...bound,
        examples,
        sentFiles: [...bound.sentFiles, ...(own.lessons ? own.prompt.sentFiles : [])],
      },
      pool: own.pool,
      lessons: own.lessons,
      rows,
      isMeasured: false,
    },
    files,
  );
  const { columns, jsonColumns, wantsMark, reading } = dataset.table;
  const plan: LabellingPlan = {
    ...asking,
    rows,
    table: { columns, jsonColumns, wantsMark, reading },
    measured: {
      fingerprint: fingerprintOf(prompt, own),
      answer: asking.answer,
      sources: own.sources.map((source) => ({ file: source, digest: files.digestOf(source) })),
    },
    sample: wantsShares && labels.length ? await planSample(prompt, ownRead, own, files) : undefined,
    inputs: [dataset.file, ...own.sources],
    named: namedFiles(input, files),
    fittedOn: await planFitting(prompt, ownRead, own, asking.answer, files),
    relabel: read.settings.data[0]!.relabel,
    separator: read.settings.data[0]!.separator,
  };
  const ofOwnData =
    hasOwnData && own.prepared.labelled.length
      ? planWarnings(own, ownRead, selectRows(own.data, own.prepared).rows)
      : own.warnings;
  return { plans: [plan], diagnostics: distinct([...ofOwnData, ...warnings, ...ofDefaults, ...ofAsking]) };
}

/** A bare `from` takes the dataset's settings as they are `written`, without the flags for the file to label. */
function withSourcesOf(written: ReadSettings, read: ReadSettings): ReadSettings {
  const sources = read.barePaths.map((source) => {
    const from = sourceSettings(read, source, written.settings.data[0]!);
    return [source, { ...read.settings[source], from }] as const;
  });
  return { ...read, barePaths: [], settings: { ...read.settings, ...Object.fromEntries(sources) } };
}

async function openToLabel(read: ReadSettings, given: SavedForm, own: Bound, files: Files): Promise<Dataset> {
  const placeOf = (...path: PropertyKey[]) => read.placeOf('data', 0, ...path);
  const { id, item, ...written } = columnSettingsOf(read.settings.data[0]!);
  const settings = { ...written, file: files.resolve(written.file, undefined), keepsJson: true };
  const predictions = read.settings.model?.column;
  const needed = predictions === undefined ? columnsGiven(own) : [predictions];
  const readAs = (form: SavedForm, file = settings.file) =>
    files.readTable({ ...settings, ...form, file }, undefined);
  const form =
    settings.file === own.data.dataset.file
      ? {}
      : await savedFormOf({ gold: own.data, given, needed, read: readAs });
  requireColumnsGiven(await readAs(form), needed, own.data.dataset, formHint(own.data.settings));
  // A baseline without a template would otherwise take all of this file's columns for its text.
  const readsAll =
    predictorFor(read.settings).reads === 'text' && own.prompt.bindings.columnsRead.length === 0;
  const text = settings.text ?? (readsAll ? needed : undefined);
  const { dataset } = await openLabelled({ ...settings, ...form, text }, placeOf, files, {
    needsGold: false,
  });
  // Every column is written out again.
  requireComputed(dataset, [...dataset.columns.keys()]);
  return dataset;
}

/** Both judged parts, since every labelled row narrows the estimate, and no figure of the test part is shown. */
async function planSample(prompt: Prompt, read: ReadSettings, own: Bound, files: Files) {
  const { evaluated, otherPart } = own.prepared;
  const parts = [...(evaluated.length ? [undefined] : []), ...(otherPart?.length ? ['test' as const] : [])];
  const plans = [];
  for (const part of parts) plans.push((await planRun(prompt, read, 0, files, part)).plan);
  return { plans, fittedTexts: fittedTextsOf(own, read) };
}

/** The file's own mean would be another classifier than the one that was measured, and would depend on its mix of labels. */
async function planFitting(
  prompt: Prompt,
  read: ReadSettings,
  own: Bound,
  answer: AnswerPlan,
  files: Files,
): Promise<Plan | undefined> {
  if (fitsThresholds(answer)) return (await planRun(prompt, read, 0, files)).plan.fittedOn;
  if (!answer.calibrate) return undefined;
  if (own.prepared.labelled.length) return (await planRun(prompt, read, 0, files)).plan;
  throw inputError(
    read.placeOf('answer', 'calibrate'),
    'Calibration takes its bias from the rows that the prompt is evaluated on, and it has none. Name a file with gold labels in data, or remove answer.calibrate.',
  );
}
