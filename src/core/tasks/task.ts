import type { Dataset, Row } from '../data/dataset';
import type { Label } from '../data/labels';
import type { Gold } from '../gold/majority';
import type { RaterForms } from '../gold/raters';
import type { Cells } from '../gold/sets';
import type { Votes } from '../gold/votes';
import type { Answer, AnswerPlan, FormField } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import type { AskRequest } from '../models/ports';
import type { JsonValue } from '../replies/looseJson';
import type { ReadReply } from '../replies/readReply';
import type { DatasetSettings } from '../settings/datasetSchema';
import type { MetricName, ValueTask } from '../settings/schema';
import type { PairedCounts } from '../statistics/paired';
import type { Statistic, Terms } from '../statistics/statistic';
import type { Figures, KnownIntervals } from './figures';
import type { MetricChoice } from './metricNames';
import type { TaskName } from './values';

// A task decides what is right. It writes gold and predictions as text, which is all that runs store of them.

export interface Field {
  name: string;
  task: ValueTask;
  labels: Label[];
  /** Those with its gold. With none, it is asked for and not judged. */
  columns: string[];
  /** What a JSON schema says that its value is. */
  type?: 'string' | 'number';
}

/** What a row's answer is. A bound prompt and a run's header are each one. */
export interface TaskShape {
  /** Absent for `single`. */
  task?: TaskName;
  /** Empty for `text` and `fields`. */
  labels: Label[];
  fields?: Field[];
}

export const shapeOf = ({ task, labels, fields }: TaskShape): TaskShape => ({
  labels,
  ...(task && { task }),
  ...(fields && { fields }),
});

export const hasOneLabel = ({ task = 'single' }: Pick<TaskShape, 'task'>): boolean =>
  task === 'single' || task === 'graded';

/** Plain data, from which `taskFor` makes the task. */
export interface TaskSettings extends TaskShape {
  positive?: string;
  /** Absent unless the user chose one. */
  metric?: MetricName;
}

/** What a raw answer says, whatever the gold. */
export interface Reading {
  predicted: string | null;
  /** It gave no label. `predicted` is then `answer.unparsed`, if that is set. */
  isUnread: boolean;
  /** In the order of the labels. Where a row has one label, they sum to 1. */
  probabilities: number[] | null;
  /** The predicted label's probability, or a vote's agreement. */
  confidence: number | null;
  /** How much of the model's probability went to any label at all. */
  labelMass: number | null;
  /** The winner's share of all samples, if there were several. */
  agreement: number | null;
  /** For generated text, how each sample was read. */
  replies?: ReadReply[];
  /** For a row that is deferred, the prediction that it would have had. `predicted` is then null. */
  guess?: string;
}

/** What reading an answer depends on, apart from the task. */
export interface ReadingRules {
  model: ModelIdentity;
  answer: AnswerPlan;
  data?: Partial<Pick<DatasetSettings, 'label' | 'relabel' | 'separator'>>;
}

/** What was fitted on rows, and turns a reading into a decision. Plain data, which a run stores. */
export interface Fitted {
  /** Each label's mean probability, which calibration divides out. */
  bias?: number[];
  /** For each label that has one, the probability from which it is given. */
  thresholds?: (number | null)[];
  /** A row under this confidence is deferred. */
  unsure?: number;
}

type Outcome = 'right' | 'wrong' | 'unparsed' | 'failed' | 'deferred';

/** A row's prediction beside its gold. */
export interface Judgement {
  gold: string;
  predicted: string | null;
  outcome: Outcome;
  /** Rows with one number here are not independent. See `groupsOf`. */
  group: number;
  /** The answer gave no label, whether or not `answer.unparsed` counts it as one. */
  isUnread?: boolean;
  /** Its replies had nothing in them, as when a server is out of order. */
  isEmpty?: boolean;
  /** Set if the task asks for JSON, and there was a reply. */
  isValidJson?: boolean;
  /** See `Reading`. */
  guess?: string;
}

/** A row as two runs predicted it, with the gold that both are judged by. */
export interface JudgedTwice<J extends Judgement = Judgement> {
  first: J;
  second: J;
  gold: string;
  group: number;
  change: keyof PairedCounts;
}

/** The figure that leads the results, and decides verdicts and rankings. */
export interface Metric extends MetricChoice {
  statistic: Statistic;
  termsOf(gold: string, prediction: Pick<Judgement, 'predicted' | 'outcome' | 'guess'>): Terms;
}

/** How a label fared in the second of two runs, against the first. */
export interface LabelChange {
  name: string;
  support: number;
  fixed: number;
  broke: number;
  f1: [first: number | null, second: number | null];
}

/** A fall that is clear, allowing for the number of labels that were looked at. */
export interface RecallFall {
  label: string;
  recall: [first: number, second: number];
  pValue: number;
}

/** A dataset's gold, a row at a time. */
export interface GoldReader {
  /** `raters` are one row, or the rows of one item. Undefined where gold is blank, tied or does not fit the task. */
  goldOf(raters: Row[]): string | undefined;
  /** Absent if a row's own cells never hold several raters. */
  raterForms?: RaterForms;
  /** The cells that would give a row this gold. */
  cellsFor(gold: string, row: Row): Cells;
}

/** An answer as one or more choices among options, which a readout or a baseline can learn. */
export interface Choices {
  /** How many options each has. */
  sizes: number[];
  /** The option that a value takes in each, or -1 where it has none. */
  picksIn(value: string): number[];
  valueOf(picks: number[]): string;
  /** Each option's probability, from the labels'. Absent for a task whose readings have none. */
  sharesIn?: (probabilities: number[]) => number[][];
  /** What the task's reader takes for these log-probabilities. */
  scoresOf(logProbabilities: number[][]): (number | null)[];
}

export type Scoring = Pick<AskRequest, 'answers' | 'leads'>;

export interface Task {
  /** Each row's gold. Throws where a cell does not fit the task. `reading` says how a doubtful form was understood. */
  goldOf(dataset: Dataset, votesOf: Votes): Gold & { reading?: string };
  goldReader(dataset: Dataset, votesOf: Votes): GoldReader;
  /** Whether a stored text is gold of this task. */
  isGold(value: string): boolean;
  /** The labels in a value, or what stands in for them. Rows are grouped by these for examples and analysis. */
  classesOf: (value: string) => string[];
  /** The answer that an example with this gold shows. */
  expected(gold: string): string;
  /** The same, where answers are scored in another form than a reply is written in. `place` is the example's, from 0. */
  expectedIfScored?: (gold: string, place: number) => string;

  /** The answers whose probabilities a model is asked for. Absent where text must be generated. */
  scoring?: () => Scoring;
  /** What a reply is held to. */
  form?: () => FormField[];
  /** Undefined where nothing can be learned. */
  choices(): Choices | undefined;
  readerFor(rules: ReadingRules): (answer: Answer) => Reading;
  /** What one value of a JSON reply says. */
  jsonReader(): (value: JsonValue) => string | null;
  /** Further values of a prediction, for files of rows. */
  extrasOf(reading: Reading): Record<string, string | number | null>;

  /** What needs no gold. Undefined if these settings fit nothing, or no reading has what they need. */
  fit(readings: readonly Reading[], answer: AnswerPlan): Fitted | undefined;
  /** For training rows only. It gives each label's threshold, and throws where a rule cannot be met. */
  fitThresholds?: (rows: readonly (Reading & { gold: string })[], answer: AnswerPlan) => (number | null)[];
  decide(reading: Reading, fitted: Fitted): Reading;

  isRight(gold: string, predicted: string | null): boolean;
  /** For a task whose predictions can be partly right: a wrong one, without that part. */
  wrongPartOf?: (gold: string, predicted: string) => string;
  /** The parts of a prediction that could not be read, if it can lack some. */
  unreadPartsOf?: (predicted: string) => string[];
  /** How far off a wrong prediction is, from 1 up. */
  distance(gold: string, predicted: string): number;
  metrics: readonly MetricName[];
  metric(): Metric;
  figuresOf(judgements: readonly Judgement[], known?: KnownIntervals): Figures;
  changesByLabel(pairs: readonly JudgedTwice[]): LabelChange[];
  recallFalls(pairs: readonly JudgedTwice[]): RecallFall[];
}
