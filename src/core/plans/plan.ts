import { countCopies } from '../data/copies';
import type { LabelledRow } from '../data/dataset';
import type { Files } from '../data/files';
import { requireLabel } from '../data/labels';
import { ranked } from '../data/order';
import { textOf } from '../data/text';
import { diagnosticsIn, distinct, InputError, inputError, isError, type Diagnostic } from '../diagnostics';
import { baseName, count } from '../format';
import { datasetsIn, quoteGoldColumns } from '../gold/opened';
import { selectRows } from '../parts/prepare';
import { planAsking, type Asking } from '../predictors/planModel';
import { parsePrompt, type Prompt } from '../prompt/prompty';
import { withoutSecrets } from '../prompt/secrets';
import { listingOf } from '../runs/listing';
import type { RunHeader } from '../runs/run';
import { overrideText, type Override } from '../settings/overrides';
import { readSettings, type ReadSettings } from '../settings/read';
import { bindToDataset, fingerprintOf, type Bound } from './bind';
import { evaluatedDataset, ofDataset, withDataset } from './namedDatasets';
import { doubtsAboutPlan } from './stops';
import { planWarnings } from './warnings';

export interface PromptInput {
  file: string;
  text: string;
  overrides: Override[];
}

/** One run, checked and ready to start. Plain data, so that it can cross from a worker. */
export interface Plan extends Asking {
  header: Omit<RunHeader, 'id' | 'started' | 'model'>;
  /** In the order of evaluation, which is seeded, so that any part of a run is a fair sample. */
  rows: LabelledRow[];
  /** By a row's index, how many rows of the file have its text. */
  copies: Uint32Array;
  /** With `--data` and calibration, the run on the prompt's own data that gives the bias. */
  calibratedOn?: Plan;
}

const longestExampleText = 200;

/** A plan for each dataset, or none if any diagnostic is an error. No model is touched. */
export async function planRuns(
  input: PromptInput,
  files: Files,
): Promise<{ plans: Plan[]; diagnostics: Diagnostic[] }> {
  try {
    const { prompt, read } = readPrompt(input);
    const runs = [];
    for (const index of read.settings.data.keys()) runs.push(await planRun(prompt, read, index, files));
    return {
      plans: runs.map(({ plan }) => plan),
      diagnostics: distinct(runs.flatMap(({ warnings }) => warnings)),
    };
  } catch (thrown) {
    return { plans: [], diagnostics: diagnosticsIn(thrown) };
  }
}

export function readPrompt({ file, text, overrides }: PromptInput) {
  const { prompt, diagnostics } = parsePrompt(file, text);
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  return { prompt, read: readSettings(prompt.settings, overrides) };
}

export async function planRun(prompt: Prompt, read: ReadSettings, index: number, files: Files) {
  const dataset = evaluatedDataset(read, index);
  const planned = await withDataset(dataset, () => planOnDataset(prompt, read, index, files));
  return { ...planned, warnings: ofDataset(dataset, planned.warnings) };
}

async function planOnDataset(
  prompt: Prompt,
  read: ReadSettings,
  index: number,
  files: Files,
): Promise<{ plan: Plan; warnings: Diagnostic[]; bound: Bound }> {
  const own = read.own && (await planRun(prompt, read.own, 0, files)).plan;
  const bound = await bindToDataset(prompt, read, index, files);
  const { data, prepared, pool } = bound;
  const { dataset } = data;
  const { labels, textColumns, examples } = bound.prompt;
  if (prepared.labelled.length === 0) {
    const ties = prepared.tied.length ? `, once ${count(prepared.tied.length, 'tie')} are left out` : '';
    throw inputError(
      data.placeOf('label'),
      `No row of ${baseName(dataset.file)} has a gold label in the column ${quoteGoldColumns(dataset)}${ties}. Label some rows, or set data.label.`,
    );
  }
  const doubts = doubtsAboutPlan(bound, read);
  if (doubts.some(isError)) throw new InputError(doubts.filter(isError));
  const { rows, counts } = selectRows(data, prepared);
  const input = { prompt, read, layout: dataset, bound: bound.prompt, pool, rows, isMeasured: true };
  const { asking, warnings: more } = planAsking(input, files);
  const warnings = [...planWarnings(bound, read, rows), ...doubts, ...more];
  const { positive } = read.settings;
  const header: Plan['header'] = {
    prompt: {
      file: prompt.source.file,
      name: prompt.name,
      text: withoutSecrets(prompt.source.text),
      fingerprint: fingerprintOf(prompt, bound),
    },
    settings: {
      data: data.settings,
      examples: read.settings.examples && { ...read.settings.examples, from: pool!.settings },
      answer: asking.answer,
      model: read.settings.model!,
      positive: positive === undefined ? undefined : requireLabel(labels, positive, read.placeOf('positive')),
    },
    listing: listingOf(datasetsIn(read, files), index),
    overrides: read.overrides.filter(({ isHeldOut }) => !isHeldOut).map(overrideText),
    ownData: own?.header.settings.data.file,
    sources: bound.sources.map((file) => ({ file, digest: files.digestOf(file) })),
    labels,
    labelsInFile: [...new Set(prepared.labelled.map(({ gold }) => gold))],
    reading: dataset.table.reading,
    columns: dataset.columns,
    textColumns,
    exampleColumns: examples && pool!.layout.columns,
    examples: (examples?.chosen ?? []).map((row) => ({
      id: row.id,
      line: row.line,
      gold: row.gold,
      text: textOf(row, examples!.textColumns).slice(0, longestExampleText),
    })),
    counts,
    warnings: warnings.map(({ message }) => message),
  };
  // A baseline is the one that the prompt's own run trains.
  const fitted = own && {
    model: own.model.kind === 'baseline' ? own.model : asking.model,
    calibratedOn: own.answer.calibrate && own,
  };
  const copies = countCopies(dataset.table, textColumns, data.settings.id);
  return { plan: { ...asking, ...fitted, header, copies, rows: ranked(rows, 'order') }, warnings, bound };
}
