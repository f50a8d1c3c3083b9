// The library's public types. The build ships this file as it is, so it imports nothing.

export type Task = 'single' | 'graded' | 'multiple' | 'text' | 'fields';

/** How a classifier did on labelled rows. */
export interface Measurement {
  /** The dataset's file name. */
  data: string;
  split: 'dev' | 'test' | null;
  isCrossValidated: boolean;
  date: string;
  rows: number;
  failed: number;
  /** The share of the rows that were left for a person. The figures are on the others. */
  deferredShare: number;
  metric: string;
  positive: string | null;
  metricValue: number | null;
  /** The 95% interval. */
  metricInterval: [number, number] | null;
  accuracy: number | null;
  macroF1: number | null;
}

/** A label or a value, a list for several labels, or an object for fields. */
export type Answer = string | string[] | Record<string, string | string[]>;

export interface Prediction<Predicted extends Answer = Answer> {
  /** Null if the row has no answer, or is deferred. */
  predicted: Predicted | null;
  confidence: number | null;
  /** By label. Null where the model gives none. */
  probabilities: Record<string, number> | null;
  /** Why the row has no answer, or why its reply could not be read. */
  failure?: string;
  /** With `unsure`: whether the row is left for a person, and what it would have been given. */
  deferred?: boolean;
  guess?: Predicted | null;
  /** With `task: graded`. */
  expectedGrade?: number | null;
}

export interface Classifier<Predicted extends Answer = Answer> {
  readonly name: string;
  readonly task: Task;
  readonly labels: string[];
  /** The fields that each row must have. */
  readonly inputs: string[];
  readonly model: string;
  readonly measured: Measurement[];
  /** Gives a prediction for each row, in order. Calls that overlap are answered together. */
  classify(rows: readonly object[], options?: { signal?: AbortSignal }): Promise<Prediction<Predicted>[]>;
  /** Frees the model's memory. A program that ends need not call it. */
  close(): Promise<void>;
}

export interface Options {
  /** The origins of the remote servers that rows may be sent to, as in "https://api.example.com". */
  allowRemote?: string[];
  signal?: AbortSignal;
  /** `share` is from 0 to 1, where it is known. */
  onProgress?: (progress: { title: string; share?: number }) => void;
}

export interface EvaluateOptions extends Options {
  /** Settings to change, as in `{ 'data.limit': 50 }`. */
  set?: Record<string, unknown>;
  /** Evaluates the test part, in place of the dev part. */
  test?: boolean;
}

export interface LabelFigures {
  precision: number | null;
  recall: number | null;
  f1: number | null;
  support: number;
}

/** A run as `assay eval --json` prints it. These are its commonest fields. */
export interface Run extends Record<string, unknown> {
  id: string;
  rows: number;
  failed: number;
  unparsed: number;
  deferred: number;
  metric: string;
  metricValue: number | null;
  metricInterval: [number, number] | null;
  accuracy: number | null;
  macroF1: number | null;
  labels: Record<string, LabelFigures>;
  warnings: string[];
}

/** Evaluates a prompt or a study, and stores its runs. A prompt has a run for each of its datasets. */
export declare function evaluate(file: string, options?: EvaluateOptions): Promise<{ runs: Run[] }>;

/** Opens a frozen classifier, and loads its model. Name the type of its answers, as in `load<string>(file)`. */
export declare function load<Predicted extends Answer = Answer>(
  file: string,
  options?: Options,
): Promise<Classifier<Predicted>>;

/** A file, a setting or a row is wrong. */
export declare class InputError extends Error {
  private constructor();
}

/** The input is right, but the work could not be finished. */
export declare class RunError extends Error {}
