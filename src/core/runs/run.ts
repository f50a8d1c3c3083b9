import type { Answer, AnswerPlan, Usage } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import type { JudgedPart, RowCounts } from '../parts/prepare';
import type { Learning } from '../predictors/predictor';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { ModelSettings } from '../settings/modelSchema';
import type { ExampleSettings, MetricName, Settings } from '../settings/schema';
import type { Figures } from '../tasks/figures';
import { taskFor } from '../tasks/kinds/taskFor';
import { shapeOf, type Fitted, type TaskShape } from '../tasks/task';
import type { Message } from '../template/messages';
import type { FurtherAnswer, Raters, StabilityCheck, Vote } from './further';
import type { Listing } from './listing';
import type { Measurement } from './measurement';
import type { PromptRecord } from './promptRecord';

export interface ShownExample {
  id: string;
  line: number;
  gold: string;
  /** Its beginning. */
  text?: string;
}

/** What makes a run one of a study's. */
export interface StudyMark {
  /** Shared by the runs of one evaluation of the study. */
  id: string;
  file: string;
  name: string;
  text: string;
  /** The run's place among the study's, from 0, and how many there are. */
  index: number;
  runs: number;
  /** Runs with the same name here are ranked together. */
  dataset: string;
  /** Null if the model needs none. */
  prompt: string | null;
  /** The varied settings that made a difference to this run, as YAML. */
  vary: Record<string, string>;
  /** What to write into the prompt to get this run from it: YAML, by setting. */
  settings: Record<string, string>;
  /** The flags that the study was evaluated with, each as `KEY=YAML`. The first release stored none. */
  flags?: string[];
}

export interface RunHeader extends TaskShape {
  id: string;
  started: string;
  /** The version of Assay that stored it. The first release did not note it. */
  assay?: string;
  study?: StudyMark;
  /** Set if only some of the prompt's rows were evaluated: a fair sample, or the last run's mistakes. */
  subset?: 'sample' | 'mistakes';
  /** The part of `data.split` that was evaluated. */
  split?: JudgedPart;
  /** For a run that asked for the test part: a key for each prompt that has been tried on it, this one included. */
  triedOnTest?: string[];
  /** Set if the prompt lists several datasets. */
  listing?: Listing;
  /** The settings that flags or a study changed, each as `KEY=YAML`. */
  overrides: string[];
  /** The files that were read, to tell when one has changed. */
  sources?: { file: string; digest: string }[];
  prompt: PromptRecord;
  settings: {
    data: DatasetSettings;
    /** `from` is the evaluated dataset, if they come from its training part. */
    examples?: Required<Pick<ExampleSettings, 'from'>> & ExampleSettings;
    /** `from` is the file that the readout learned from, which may be the evaluated one. */
    learn?: Settings['learn'] & { from: DatasetSettings };
    answer: AnswerPlan;
    model: ModelSettings;
    positive?: string;
    metric?: MetricName;
  };
  model: ModelIdentity;
  /** Those that some row of the file has, evaluated or not. The first release did not store them. */
  labelsInFile?: string[];
  /** With `--data`, the prompt's own dataset, which the labels, the examples and all that is fitted come from. */
  ownData?: string;
  /** What was fitted on other rows than this run's: those of `ownData`, of the dev part, or training rows. */
  fitted?: Fitted;
  /** What was learned. */
  learning?: Learning;
  /** Set if gold is the vote of several raters. */
  raters?: Raters;
  /** How the file was read. */
  reading: string[];
  columns: string[];
  /** Indices into `columns`. */
  textColumns: number[];
  /** The columns of the examples' file. The first release did not store them. */
  exampleColumns?: string[];
  /** The fixed ones, in the prompt's order. */
  examples: ShownExample[];
  counts: RowCounts;
  warnings: string[];
}

export interface RunRow {
  id: string;
  index: number;
  line: number;
  gold: string;
  /** After cleaning. */
  cells: string[];
  /** See `Row`. */
  savedHashes?: number[];
  /** How many rows of the file had its text, itself included. The first release did not store it. */
  copies?: number;
  /** Set if other evaluated rows are in its group: the `index` of the first. */
  group?: number;
  /** If several raters labelled it. */
  votes?: Vote[];
  /** A stored row's are put together when asked for, since few are ever looked at. */
  messages?: Message[] | (() => Message[]);
  /** Where they differ from the header's. */
  examples?: [id: string, line: number, gold: string][];
  answer: Answer;
  cached: boolean;
}

export function messagesOf({ messages = [] }: RunRow): Message[] {
  return typeof messages === 'function' ? messages() : messages;
}

export interface RunEnding {
  status: 'finished' | 'cancelled' | 'failed';
  reason?: string;
  /** Without loading the model. */
  seconds: number;
  /** Of a server, for the replies that were not cached, those about training rows included. */
  usage?: Usage;
  /** For all the replies that the evaluated rows rest on, cached or not. Only a finished run with a price has it. */
  usageOfRows?: Usage;
  /** What the model was asked, for estimates of later work. The first release stored none. */
  measured?: Measurement[];
  /** The models that a server said wrote the replies. */
  reportedModels?: string[];
  /** Says why, if cached replies were used whose model may no longer be the server's. */
  uncheckedCache?: string;
  /** What was fitted on the run's own rows. */
  fitted?: Fitted;
  stability?: StabilityCheck;
  /** So that runs can be listed without reading their rows. */
  headline: Pick<Figures, 'rows' | 'failed' | 'accuracy' | 'accuracyInterval' | 'macroF1' | 'metric'>;
  /** The version of the rules that gave `headline`. The first release stored none. */
  rules?: number;
}

/** A run without an ending is still going, or was cut off. */
export interface RunSummary {
  header: RunHeader;
  ending?: RunEnding;
}

export interface Run extends RunSummary {
  rows: RunRow[];
  further?: FurtherAnswer[];
}

export function taskOf({ settings, ...shape }: TaskShape & Pick<RunHeader, 'settings'>) {
  return taskFor({ ...shapeOf(shape), positive: settings.positive, metric: settings.metric });
}

/** Whether it is on a test part that is kept apart from a dev part. */
export function isFinalTest({ split, counts }: Pick<RunHeader, 'split' | 'counts'>): boolean {
  return split === 'test' && counts.otherPart !== undefined;
}

/** Whether one is on a dev part and the other on a test part. They are never compared. */
export function areOnOtherParts(first: Pick<RunHeader, 'split'>, second: Pick<RunHeader, 'split'>): boolean {
  return first.split !== undefined && second.split !== undefined && first.split !== second.split;
}

export function statusOf({ ending }: Pick<RunSummary, 'ending'>): RunEnding['status'] | 'unfinished' {
  return ending?.status ?? 'unfinished';
}

/** What checking warned of before these runs, each thing once. */
export function warningsOf(runs: RunSummary[]): string[] {
  return [...new Set(runs.flatMap(({ header }) => header.warnings))];
}

export interface RunWriter {
  append(rows: RunRow[]): void;
  appendFurther(answers: FurtherAnswer[]): void;
  close(ending: RunEnding): void;
}
