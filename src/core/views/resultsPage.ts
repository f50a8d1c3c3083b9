import type { ConfidenceReport } from '../analysis/confidence';
import type { Curve } from '../analysis/curves';
import type { RatersReport } from '../analysis/raters';
import type { Slice, SliceBy } from '../analysis/slices';
import type { ChangeEffect, Flip } from '../analysis/stability';
import type { LabelWords } from '../analysis/words';
import type { Correction } from '../correction/cellToCorrect';
import type { Diagnostic } from '../diagnostics';
import type { AnswerDetails } from '../runs/answerDetails';
import type { StabilityCheck } from '../runs/further';
import type { LearningView } from '../runs/learning';
import type { RunHeader, ShownExample, statusOf } from '../runs/run';
import type { Staleness } from '../runs/staleness';
import type { Figures } from '../tasks/figures';
import type { Judgement, TaskShape } from '../tasks/task';
import type { Message } from '../template/messages';
import type { Activity } from '../work';
import type { ComparisonView, HistoryPoint } from './comparisonView';
import type { Narrowing, RowKind, RowOrder } from './rowList';

// What the results page is sent, and what it can ask for. It holds one page of rows at a time.

export const rowsPerPage = 50;

/** A way of looking at the mistakes. */
export type Topic =
  'pairs' | 'words' | 'slices' | 'confidence' | 'thresholds' | 'raters' | 'stability' | 'averages';

export interface RowQuery {
  kind: RowKind;
  narrowing: Narrowing;
  order: RowOrder;
  page: number;
  /** The ids of the rows whose details are open. */
  expanded: string[];
  topic?: Topic;
  sliceBy: SliceBy;
  /** The label whose curve is shown. By default, the first that has one. */
  curveOf?: string;
}

export const firstQuery: RowQuery = {
  kind: 'all',
  narrowing: {},
  order: 'mistakes',
  page: 0,
  expanded: [],
  sliceBy: 'length',
};

/** For the topics that need more than the figures. `labels` is absent while words are being counted. */
export type Insight =
  | { topic: 'words'; labels?: LabelWords[] }
  | { topic: 'slices'; slices: Slice<Pick<Figures, 'rows' | 'metric'>>[] }
  | { topic: 'raters'; report?: RatersReport }
  | { topic: 'thresholds'; label: string; curve?: Curve }
  | { topic: 'confidence'; report?: ConfidenceReport };

export interface StabilityView {
  effects: Omit<ChangeEffect, 'flips'>[];
  skipped: StabilityCheck['skipped'];
}

export interface RowDetails extends AnswerDetails {
  messages: Message[];
  /** Where they are not the run's fixed ones. */
  examples: ShownExample[];
  cells: { column: string; value: string }[];
}

export interface RowView extends Omit<Judgement, 'group'> {
  id: string;
  line: number;
  preview: string;
  confidence: number | null;
  /** The start of what the model said, where that was not just a label. */
  said?: string;
  /** Why its reply gave no label, as in "names two labels". */
  whyUnparsed?: string;
  /** What is wrong with a prediction that has several parts, as in "missing joy". */
  faults?: string;
  /** The compared run's prediction, where it is another. */
  before?: string;
  /** What it got after the change whose flipped rows are listed. */
  flip?: Flip;
  /** Its gold in the run, if it has been corrected since. */
  goldWas?: string;
  isCorrectable: boolean;
  /** How many models all go against its gold. */
  agreeingModels?: number;
  isCutOff: boolean;
  details?: RowDetails;
}

/** What does not depend on a query, or on other runs. */
export interface RunOutline {
  id: string;
  started: string;
  status: ReturnType<typeof statusOf>;
  subset?: RunHeader['subset'];
  /** As in "the dev part", where the user needs to know. */
  part?: string;
  /** It is on a dev part, and there is a test part to go on to. */
  offersTest: boolean;
  /** It is on a test part that is kept apart from a dev part. */
  isFinalTest: boolean;
  /** It asked for the test part. */
  isTest: boolean;
  /** Says how many prompts have been tried on the test part. */
  tries?: string;
  /** As in "30 groups by query". Empty if every row stands by itself. */
  groups: string;
  /** The labels in order, if the metric depends on that. Otherwise empty. */
  order: string;
  /** Says so if it does not beat the commonest label. */
  majorityUnbeaten?: string;
  dataFile: string;
  /** As in "tickets.csv (lang: en)". */
  dataset: string;
  columns: string[];
  model: string;
  /** Follows the headline, if the answers are from several of a server's models. */
  modelsMark: string;
  generation?: string;
  study?: { name: string; varied: string };
  isVote: boolean;
  /** Gold is the vote of several raters, and the run has finished. */
  hasRaters: boolean;
  /** It is a model's run of the prompt as it is written, so it can be checked for stability, or frozen. */
  canAskAgain: boolean;
  hasConfidence: boolean;
  /** A prompt was sent, which a classifier, a baseline and a column do without. */
  isPrompted: boolean;
  /** The label that unparsed rows count as. */
  unparsedAs?: string;
  calibration?: string;
  shape: TaskShape;
  /** Those that can have a threshold. */
  labelsWithCurves: string[];
  /** A threshold may be chosen on its rows, and written into its prompt. */
  canTune: boolean;
  thresholds?: string;
  deferring?: string;
  learning?: LearningView;
  positive?: string;
  /** Where every row of the file went. */
  accounts: string;
  reading: string;
  examples?: { summary: string; file: string; fixed: ShownExample[] };
  work: string;
  /** Set if the model has a price. */
  cost?: string;
  cautions: string[];
  /** Labels of the file that no evaluated row has. */
  absentLabels: string[];
  /** The flags that it ran with. */
  overrides: string[];
  thinLabels?: string;
  figures: Figures;
}

export interface RunView extends RunOutline {
  comparison?: ComparisonView;
  history: HistoryPoint[];
  /** Says which gold labels differ in the dataset now. The figures follow them. */
  corrections?: { note: string; valueBefore: number | null };
  insight?: Insight;
  stability?: StabilityView;
  query: RowQuery;
  /** Of the rows that pass the query's narrowing. */
  counts: Record<RowKind, number>;
  /** The length of the list, which keeps a row that a correction has taken out of the query. */
  listed: number;
  /** How many of the query's rows said more than the label. */
  saidMore: number;
  rows: RowView[];
}

export interface PageState {
  page: 'results';
  title: string;
  /** The runs of one evaluation, if it has several datasets. */
  datasets: { runId: string; name: string }[];
  /** The rows that the evaluation was asked for, if not all. */
  subset?: RunHeader['subset'];
  /** The evaluation asked for the test part. */
  isTest?: boolean;
  /** The run is still being read, so nothing on the page can be used yet. */
  isEarly?: boolean;
  /** Present while an evaluation is going on. */
  activity?: Activity;
  /** Why the evaluation did not start, or did not finish. */
  problems: Diagnostic[];
  run?: RunView;
  /** What has changed since the run. */
  stale?: Staleness;
  /** The dataset has edits in the editor that are not on disk. */
  isDataUnsaved?: boolean;
  /** Lets the page come back after a reload. */
  bookmark?: Bookmark;
}

export interface Bookmark {
  store: string;
  runId: string;
  /** The run that it was compared with, if the user chose one. */
  against?: Bookmark;
}

export type FromPage =
  | {
      kind:
        | 'ready'
        | 'evaluate'
        | 'evaluateTest'
        | 'checkStability'
        | 'freeze'
        | 'cancel'
        | 'openData'
        | 'saveData'
        | 'diffPrompts'
        | 'export'
        | 'openStudy';
    }
  | { kind: 'evaluateSubset'; subset: NonNullable<RunHeader['subset']> }
  | ({ kind: 'correct'; runId: string } & Correction)
  | { kind: 'setThreshold'; label: string; threshold: number }
  | { kind: 'setUnsure'; below: number }
  | { kind: 'query'; query: RowQuery }
  | { kind: 'openRow' | 'previewRow' | 'showRun' | 'openRun'; id: string }
  | { kind: 'openExample'; id: string; line: number }
  | { kind: 'openProblem'; index: number };
