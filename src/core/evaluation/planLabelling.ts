import { requireComputed, type Row } from '../data/dataset';
import type { Table } from '../data/table';
import { cleanRows } from '../data/text';
import { inputError, type Diagnostic, type Place } from '../diagnostics';
import { textOverride } from '../settings/overrides';
import { find } from '../settings/tree';
import { bindTemplate, bindToDataset, fingerprintOf } from './bind';
import { readPrompt, type PromptInput } from './plan';
import { planAsking, type Asking } from './planModel';
import type { Files } from './ports';
import { open } from './prepare';

/** Plain data, so that it can cross from a worker. */
export interface LabellingPlan extends Asking, Pick<Table, 'jsonColumns' | 'wantsMark'> {
  /** Every row of the file, in order. One that was cleaned also has its cells as they were `saved`. */
  rows: (Row & { saved?: string[] })[];
  /** The datasets that it reads. */
  inputs: string[];
  /** What marks a run of the same prompt, whose bias calibration takes. */
  evaluated: { prompt: string; data: string; fingerprint: string };
  calibratePlace?: Place;
  /** For predictions in a column. */
  relabel?: Record<string, string>;
}

// A flag for one of these is about the file to label, and would misread the prompt's own dataset.
const readingKey = /^data\.(encoding|delimiter|sheet|header|columns)$/;

/**
 * The prompt keeps the labels and examples that it is evaluated with. `file` takes its first dataset's column
 * settings, and nothing that would leave a row out.
 */
export async function planLabelling(
  input: PromptInput,
  file: string,
  files: Files,
): Promise<{ plans: [LabellingPlan]; diagnostics: Diagnostic[] }> {
  const { prompt, read } = readPrompt({
    ...input,
    overrides: [textOverride('data', file), ...input.overrides],
  });
  const hasOwnData = find(prompt.settings, ['data']) !== undefined;
  const overrides = input.overrides.filter(({ key }) => !readingKey.test(key));
  const own = await bindToDataset(
    prompt,
    hasOwnData ? readPrompt({ ...input, overrides }).read : read,
    0,
    files,
    false,
  );
  const { labels, examples } = own.prompt;
  if (labels.length === 0)
    throw inputError(read.placeOf('labels'), 'There are no labels to choose from. List them under labels.');

  const { where, id, ...settings } = read.settings.data[0]!;
  const { dataset } = await open(settings, (...path) => read.placeOf('data', 0, ...path), files, {
    needsGold: false,
  });
  // Every column is written out again.
  requireComputed(dataset, [...dataset.columns.keys()]);
  const { bound } = bindTemplate(prompt, read, { data: dataset, examples: own.pool?.layout, labels }, files);
  const { records, jsonColumns, wantsMark } = dataset.table;
  const rows = cleanRows(dataset.rows, bound.textColumns, settings.clean, own.pool?.settings.clean).map(
    (row) => {
      const saved = records[row.index]!.cells;
      return row.cells === saved ? row : { ...row, saved };
    },
  );
  const { asking } = planAsking(
    { prompt, read, layout: dataset, bound: { ...bound, examples }, pool: own.pool, rows, isMeasured: false },
    files,
  );
  const inputs = [dataset.file, ...own.sources];
  const evaluated = {
    prompt: input.file,
    data: own.data.dataset.file,
    fingerprint: fingerprintOf(prompt, own),
  };
  const plan = {
    ...asking,
    rows,
    jsonColumns,
    wantsMark,
    inputs,
    evaluated,
    relabel: settings.relabel,
    calibratePlace: read.placeOf('answer', 'calibrate'),
  };
  return { plans: [plan], diagnostics: own.warnings };
}
