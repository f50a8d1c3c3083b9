import { countCopies } from '../data/copies';
import type { LabelledRow, Row } from '../data/dataset';
import type { Files } from '../data/files';
import { ranked } from '../data/order';
import { textOf } from '../data/text';
import { diagnosticsIn, distinct, InputError, isError, type Diagnostic } from '../diagnostics';
import { datasetsIn } from '../gold/opened';
import { fitsThresholds } from '../models/answer';
import { copiedColumns, groupsOf } from '../parts/groups';
import { selectRows } from '../parts/prepare';
import { planPredictor, predictorOf, type Asking } from '../predictors/kinds/predictorFor';
import { parsePrompt, type Prompt } from '../prompt/prompty';
import type { Vote } from '../runs/further';
import { listingOf } from '../runs/listing';
import { isFinalTest, type RunHeader } from '../runs/run';
import { overrideText, type Override } from '../settings/overrides';
import { readSettings, type ReadSettings } from '../settings/read';
import { taskFor } from '../tasks/kinds/taskFor';
import { shapeOf } from '../tasks/task';
import { bindToDataset, type Bound } from './bind';
import { recordOf } from './fingerprint';
import { evaluatedDataset, ofDataset, withDataset } from './namedDatasets';
import { planMetric } from './planMetric';
import { doubtsAboutPlan, requireRows, requireTestPart } from './stops';
import { thresholdRowsOf } from './thresholdRows';
import { classesIn, planWarnings } from './warnings';

export interface PromptInput {
  file: string;
  text: string;
  overrides: Override[];
  /** Asks for the test part. Otherwise the dev part is evaluated, if there is one. */
  split?: 'test';
}

/** One run, checked and ready to start. Plain data, so that it can cross from a worker. */
export interface Plan extends Asking {
  header: Omit<RunHeader, 'id' | 'started' | 'model'>;
  /** In the order of evaluation, which is seeded, so that any part of a run is a fair sample. */
  rows: LabelledRow[];
  /** By a row's index, how many rows of the file have its text. */
  copies: Uint32Array;
  /** See `groupsOf`. */
  groups: Map<number, number>;
  /**
   * The run that gives what is fitted. For a threshold, it is on training rows. For calibration on another file or the
   * final test, it is on the rows that the prompt is worked on.
   */
  fittedOn?: Plan;
  /** Where gold is a vote. `votes` are by a row's index. */
  ratings?: { votes: Map<number, Vote[]>; tied: (Row & { group?: number })[] };
  /** Asks for a stability check. It has the columns that `pair` names, and those that hold lists. */
  stability?: { pair?: [number, number]; lists: number[] };
}

const longestExampleText = 200;

/** A plan for each dataset, or none if any diagnostic is an error. No model is touched. `complete` adds to each. */
export async function planRuns(
  input: PromptInput,
  files: Files,
  complete: (plan: Plan, bound: Bound, read: ReadSettings) => Plan = (plan) => plan,
): Promise<{ plans: Plan[]; diagnostics: Diagnostic[] }> {
  try {
    const { prompt, read } = readPrompt(input);
    const runs = [];
    for (const index of read.settings.data.keys())
      runs.push(await planRun(prompt, read, index, files, input.split));
    return {
      plans: runs.map(({ plan, bound }) => complete(plan, bound, read)),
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

interface Planned {
  plan: Plan;
  bound: Bound;
  warnings: Diagnostic[];
}

export async function planRun(
  prompt: Prompt,
  read: ReadSettings,
  index: number,
  files: Files,
  split?: 'test',
): Promise<Planned> {
  const dataset = evaluatedDataset(read, index);
  const planned = await withDataset(dataset, async () => {
    const own = read.own && (await planRun(prompt, read.own, 0, files)).plan;
    const bound = await bindToDataset(prompt, read, index, files);
    const working = () => planBound({ prompt, read, index, bound, own }, files);
    if (!split) return working();
    const test = { ...bound, prepared: requireTestPart(bound, read) };
    const { plan, warnings } = planBound({ prompt, read, index, bound: test }, files);
    const fittedOn = plan.answer.calibrate && isFinalTest(plan.header) ? working().plan : plan.fittedOn;
    return {
      plan: { ...plan, header: { ...plan.header, triedOnTest: [] }, fittedOn },
      bound: test,
      warnings,
    };
  });
  return { ...planned, warnings: ofDataset(dataset, planned.warnings) };
}

/** Where a run's rows, examples and lessons come from, as its header has them. */
export function sourcesOf({ data, pool, lessons }: Bound, { settings }: ReadSettings) {
  return {
    data: data.settings,
    examples: settings.examples && { ...settings.examples, from: pool!.settings },
    learn: lessons && { ...settings.learn, from: lessons.settings },
  };
}

interface Planning {
  prompt: Prompt;
  read: ReadSettings;
  /** Which of the prompt's datasets it is. */
  index: number;
  bound: Bound;
  /** With `--data`, the plan on the prompt's own data. */
  own?: Plan;
}

export function planBound(planning: Planning, files: Files): Planned {
  const { prompt, read, index, bound, own } = planning;
  const { data, prepared, pool, lessons } = bound;
  const { dataset } = data;
  const { textColumns, examples, bindings } = bound.prompt;
  const task = taskFor(bound.prompt);
  requireRows(bound);
  const doubts = doubtsAboutPlan(bound, read);
  if (doubts.some(isError)) throw new InputError(doubts.filter(isError));
  const { rows, counts } = selectRows(data, prepared);
  const input = { prompt, read, layout: dataset, bound: bound.prompt, pool, lessons, rows, isMeasured: true };
  const { asking, warnings: more } = planPredictor(input, files);
  const warnings = [...planWarnings(bound, read, rows), ...doubts, ...more];
  const header: Plan['header'] = {
    prompt: recordOf(prompt, bound),
    settings: {
      ...sourcesOf(bound, read),
      answer: asking.answer,
      model: read.settings.model!,
      ...planMetric(read, bound.prompt),
    },
    split: prepared.split,
    listing: listingOf(datasetsIn(read, files), index),
    overrides: read.overrides.filter(({ isHeldOut }) => !isHeldOut).map(overrideText),
    ownData: own?.header.settings.data.file,
    sources: bound.sources.map((file) => ({ file, digest: files.digestOf(file) })),
    ...shapeOf(bound.prompt),
    labelsInFile: classesIn(task, prepared.labelled),
    reading: [...dataset.table.reading, ...(prepared.reading ? [prepared.reading] : [])],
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
  const isKnownText = dataset.text !== undefined || bindings.columnsRead.length > 0;
  const plan: Plan = {
    ...asking,
    // What learns is what the prompt's own run trains.
    model: own && predictorOf(own.model).learns ? own.model : asking.model,
    fittedOn: own && (own.fittedOn ?? (own.answer.calibrate && own)),
    header,
    rows: ranked(rows, 'order'),
    copies: countCopies(dataset.table, textColumns, data.settings.id),
    groups: groupsOf(rows, { ...dataset, textColumns: copiedColumns(rows, header, isKnownText) }),
  };
  if (!own && fitsThresholds(plan.answer)) {
    const training = thresholdRowsOf(bound, read);
    const onTraining = planPredictor({ ...input, lessons: lessons && training, rows: training.rows }, files);
    plan.fittedOn = { ...plan, ...onTraining.asking, rows: training.rows };
  }
  return { plan, bound, warnings };
}
