import { sum } from 'd3-array';
import { inPieces } from '../counting';
import { logSoftmax } from './blend';
import { dot, type Matrix } from './matrix';

// What is learned from labelled rows, and how it labels another. It is plain data, so it can be stored.

/** Raise it with any change to fitting, or to what the features mean. Stored readouts are then fitted again. */
export const readoutVersion = 1;

/** `states` are a chat model's hidden states, `embedding` is the text's, and `words` are the labels' log-probabilities. */
export type FeatureName = 'states' | 'embedding' | 'words';

export type RowFeatures = Partial<Record<FeatureName, Float32Array>>;

export interface Readout {
  /** For each feature that it uses, a row of weights for each output. */
  weights: Partial<Record<FeatureName, number[][]>>;
  intercepts: number[];
}

/** What a page says of a readout. Its accuracies are on training rows, each judged without its own group. */
export interface ReadoutSummary {
  /** The features that it chose. */
  uses: FeatureName[];
  /** From few training rows to all of them. */
  curve: { rows: number; accuracy: number }[];
  /** How many rows those accuracies are on. */
  checkedRows: number;
  /** Of a readout on the embedding alone, unless there is nothing else. */
  embeddingAccuracy?: number;
}

export interface FittedReadouts {
  final: Readout;
  /** For cross-validation: one for each fold, which saw none of that fold's rows. */
  folds: Readout[];
  summary: ReadoutSummary;
}

export interface FittingRequest {
  /** Each has a row for each training row. */
  features: Partial<Record<FeatureName, Matrix>>;
  /** For each row, its option in each choice. A row with one label has one choice, and one with several has one for each label. */
  gold: number[][];
  /** How many options each choice has. A readout has an output for each option, one choice after another. */
  sizes: number[];
  /** Rows with one number are left out together. The rows come in a random order. */
  groups: number[];
  /** For each fold, the rows that its readout may learn from. */
  folds: number[][];
}

export function featuresIn<T>(features: Partial<Record<FeatureName, T>>): [FeatureName, T][] {
  return Object.entries(features) as [FeatureName, T][];
}

/** For each choice, each option's log-probability. */
export function applyReadout(
  { weights, intercepts }: Readout,
  features: RowFeatures,
  sizes: number[],
): number[][] {
  const used = featuresIn(weights);
  const outputs = intercepts.map(
    (intercept, i) => intercept + sum(used, ([name, byOutput]) => dot(byOutput[i]!, features[name]!)),
  );
  return inPieces(outputs, sizes).map(logSoftmax);
}
