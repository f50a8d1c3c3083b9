import type { Dataset } from '../data/dataset';
import type { Label } from '../data/labels';
import type { Gold } from '../gold/majority';
import type { Votes } from '../gold/votes';
import type { Answer, AnswerPlan } from '../models/answer';
import type { ModelIdentity } from '../models/identity';
import type { ReadReply } from '../replies/readReply';
import type { DatasetSettings, MetricName } from '../settings/schema';
import type { PairedCounts } from '../statistics/paired';
import type { Statistic, Terms } from '../statistics/statistic';
import type { MetricChoice } from './metricNames';

// A task decides what is right. It writes gold and predictions as text, which is all that runs store of them.

/** Plain data, from which `taskFor` makes the task. */
export interface TaskSettings {
  labels: readonly Label[];
  positive?: string;
  /** Absent unless the user chose one. */
  metric?: MetricName;
}

/** What a raw answer says, whatever the gold. */
export interface Reading {
  predicted: string | null;
  /** It gave no label. `predicted` is then `answer.unparsed`, if that is set. */
  isUnread: boolean;
  /** In the order of the labels. They sum to 1. */
  probabilities: number[] | null;
  /** The predicted label's probability, or a vote's agreement. */
  confidence: number | null;
  /** How much of the model's probability went to any label at all. */
  labelMass: number | null;
  /** The winner's share of all samples, if there were several. */
  agreement: number | null;
  /** For generated text, how each sample was read. */
  replies?: ReadReply[];
}

/** What reading an answer depends on, apart from the task. */
export interface ReadingRules {
  model: ModelIdentity;
  answer: AnswerPlan;
  data?: Partial<Pick<DatasetSettings, 'label' | 'relabel'>>;
}

/** What was fitted on rows, and turns a reading into a decision. Plain data, which a run stores. */
export interface Fitted {
  /** Each label's mean probability, which calibration divides out. */
  bias?: number[];
}

export type Outcome = 'right' | 'wrong' | 'unparsed' | 'failed';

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
  termsOf(gold: string, prediction: Pick<Judgement, 'predicted' | 'outcome'>): Terms;
}

export interface MetricFigure extends MetricChoice {
  value: number | null;
  interval: [number, number] | null;
  /** What always giving the commonest answer would score. */
  ofMajority: { label: string; value: number } | null;
}

/** The figures that every task has. An undefined ratio is null. */
export interface CommonFigures {
  /** Right, wrong, unparsed and failed rows. */
  rows: number;
  /** How many independent units those rows are. */
  groups: number;
  right: number;
  /** Rows whose answer gave no label, those that `answer.unparsed` counts as one included. */
  unparsed: number;
  failed: number;
  accuracy: number | null;
  accuracyInterval: [number, number] | null;
  /** What it would be if every failed row were right. */
  accuracyAtMost: number | null;
  metric: MetricFigure;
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

export interface Task<Figures extends CommonFigures> {
  /** Each row's gold. Throws where a cell does not fit the task. */
  goldOf(dataset: Dataset, votesOf: Votes): Gold;
  /** The answers whose probabilities a model is asked for. */
  candidates(): string[];
  /** The answer that an example with this gold shows. */
  expected(gold: string): string;
  readerFor(rules: ReadingRules): (answer: Answer) => Reading;
  /** Undefined if these settings fit nothing, or no reading has what they need. */
  fit(readings: readonly Reading[], answer: AnswerPlan): Fitted | undefined;
  decide(reading: Reading, fitted: Fitted): Reading;
  isRight(gold: string, predicted: string | null): boolean;
  metric(): Metric;
  figuresOf(judgements: readonly Judgement[]): Figures;
  changesByLabel(pairs: readonly JudgedTwice[]): LabelChange[];
  recallFalls(pairs: readonly JudgedTwice[]): RecallFall[];
}
