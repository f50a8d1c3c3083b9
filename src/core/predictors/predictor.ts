import type { LabelledRow, Layout, Row } from '../data/dataset';
import type { Files } from '../data/files';
import type { Diagnostic, Place } from '../diagnostics';
import type { Pool } from '../examples/examples';
import type { Answer, AnswerPlan, Usage } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import type { LocalModel } from '../models/ports';
import type { BoundPrompt } from '../prompt/boundPrompt';
import type { Prompt } from '../prompt/prompty';
import type { ReadoutSummary } from '../readout/readout';
import type { ReadSettings } from '../settings/read';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { Message } from '../template/messages';
import type { Work } from '../work';
import type { PredictorServices } from './services';

// A predictor gets raw answers for rows. Reading them and counting are the task's.

/** What planning must know of a kind of predictor. */
export interface PredictorTraits {
  /** What it is given of a row: the prompt's messages, the text alone, or a column of predictions. */
  reads: 'prompt' | 'text' | 'predictions';
  /** It is trained on all the rows that examples come from. */
  learns?: boolean;
  /** It fits a readout, and so is given `lessons`. */
  fitsReadout?: boolean;
  /** It can give the probability of a whole answer, and does so unless text is asked for. */
  scores?: boolean;
  /** Any parameter of a Prompty file can be passed on to it. */
  takesParameters?: boolean;
}

/** Who is asked what. Plain data, so that it can be hashed, and can cross from a worker. */
export interface PredictorPlan<Model = unknown> {
  model: Model;
  answer: AnswerPlan;
  patternPlace?: Place;
  prompt: BoundPrompt;
  columns: string[];
  /** Errors unless the model turns out to be a classifier, which reads `data.text` and no template. */
  chatProblems: Diagnostic[];
}

/** The rows that a readout learns from. */
export interface Lessons extends Pool {
  settings: DatasetSettings;
  /** They are the evaluated rows themselves, which must then be cross-validated. */
  areEvaluated?: boolean;
  /** How many rows were left out for having the text of a row that is judged. */
  copies?: number;
}

/** What a run keeps of a readout. The weights are stored apart, under `id`. */
export interface Learning extends ReadoutSummary {
  id: string;
  /** As in "the training part of tickets.csv". */
  source: string;
}

export interface PredictorInput {
  prompt: Prompt;
  read: ReadSettings;
  layout: Layout;
  bound: BoundPrompt;
  pool?: Pool;
  lessons?: Lessons;
  rows: Row[];
  /** The rows have gold that it will be judged by, so it must not learn from them. */
  isMeasured: boolean;
}

/** The words and facts that pages, reports and JSON give of a model. */
export interface ModelDescription {
  title: string;
  /** For a table of several. */
  shortName: string;
  /** What the model is, if it is not sent the prompt's messages, as in "baseline". */
  ignoresPromptAs?: string;
  /** In place of the counts of computed and cached rows. */
  origin?: string;
  /** It is no surprise if it gives every row one label. */
  mayBeConstant?: boolean;
  /** For a run's JSON. */
  fields?: Partial<Record<'revision' | 'weights' | 'device' | 'url', string>>;
}

/** One kind of predictor. `Model` is its plain description, and `Identity` is what a run stores of it. */
export interface Predictor<Model, Identity extends ModelIdentity> extends PredictorTraits {
  /** Checks all that needs no model, and throws what is wrong. */
  plan(
    input: PredictorInput,
    files: Files,
  ): { model: Model; answer?: AnswerPlan; chatProblems?: Diagnostic[]; warnings?: Diagnostic[] };
  /** JSON that is equal for two descriptions which load the same model. */
  keyOf(model: Model): unknown;
  /** For one that `learns`: JSON of what it learns from. */
  lessonsOf?(model: Model): unknown;
  /** The checkpoint that it runs in the engine, if it runs one. */
  checkpointOf?(model: Model): LocalModel;
  /** As far as the settings tell, for a run that fails before it is open. */
  identityOf(model: Model): Identity;
  open<R extends Row>(
    plan: PredictorPlan<Model> & { rows: R[] },
    services: PredictorServices,
    options: AskOptions,
  ): Promise<OpenPredictor<R>>;
  describe(identity: Identity): ModelDescription;
  /** Reasons of its own to read a run's figures with care. */
  cautions?(
    identity: Identity,
    run: { answers: () => Answer[]; plan: AnswerPlan; unparsed: number },
  ): string[];
}

export interface OpenPredictor<R extends Row> {
  identity: ModelIdentity;
  showsExamples: boolean;
  learning?: Learning;
  /** Weaknesses that showed only once it was open. */
  warnings?: string[];
  /** Rows are best given in multiples of this. */
  rowsInRequest?: number;
  /** Yields rows as they are answered. */
  ask(rows: R[]): AsyncIterable<Answered<R>[]> | Iterable<Answered<R>[]>;
  costs: Costs;
}

export interface Answered<R extends Row> {
  row: R;
  messages?: Message[];
  /** Those that the row was shown. */
  examples?: LabelledRow[];
  answer: Answer;
  cached: boolean;
}

export interface Costs {
  /** Time that went into loading, which is no part of a run's speed. */
  loadingSeconds: number;
  /** Time that went into the evaluated rows before they were asked about. */
  earlierSeconds?: number;
  /** What a server reported for the replies that it gave. */
  usage?: Usage;
  /** Says why, if cached replies were used whose model may no longer be the server's. */
  uncheckedCache?: string;
}

export interface AskOptions extends Work {
  useCache: boolean;
}
