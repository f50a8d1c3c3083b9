import * as z from 'zod';
import { CheckpointError } from '../checkpointError';
import { unsupported, type Config } from './config';
import type { Activation } from './decoderSpec';
import type { Rope } from './rope';

/** Tensor names. A layer's come after `layer` and its number. */
export interface EncoderNames {
  words: string;
  positions?: string;
  types?: string;
  embeddingNorm: string;
  layer: string;
  /** Three tensors, or one that holds all three. */
  queryKeyValue: string[];
  attentionOutput: string;
  attentionNorm: string;
  up: string;
  down: string;
  feedForwardNorm: string;
  finalNorm?: string;
  dense: string;
  denseNorm?: string;
  classifier: string;
}

/** All that the one encoder graph needs to know of a fine-tuned classifier. */
export interface EncoderSpec {
  kind: 'encoder';
  hidden: number;
  heads: number;
  feedForward: number;
  vocabulary: number;
  contextLength: number;
  classes: string[];
  names: EncoderNames;
  layers: { windowed: boolean; rope: number | null }[];
  /** How many tokens a windowed layer sees on each side. */
  reach: number | null;
  ropes: Rope[];
  /** The row of the position table that the first token takes. */
  firstPosition: number;
  tokenTypes: number;
  activation: Activation;
  normEpsilon: number;
  /** Norms come before each branch, not after its sum, and the feed-forward part is gated. */
  isModern: boolean;
  biases: { norm: boolean; attention: boolean; feedForward: boolean; dense: boolean };
  pooling: 'first' | 'mean';
  denseActivation: Activation | 'Tanh' | 'Relu';
}

/** A classifier's own labels, in the order of its outputs. */
export function readClasses(config: Config): string[] {
  const problem = config.get('problem_type', z.string().nullable(), null);
  if (problem !== null && problem !== 'single_label_classification')
    throw unsupported('problem_type', problem);
  const unnamed = Array.from({ length: config.count('num_labels', 2) }, (_, i) => [i, `LABEL_${i}`] as const);
  const byId = config.get('id2label', z.record(z.string(), z.coerce.string()), Object.fromEntries(unnamed));
  const classes = Object.keys(byId).map((_, i) => byId[i]);
  if (classes.length >= 2 && classes.every((name) => name !== undefined)) return classes;
  throw new CheckpointError(
    'Its id2label does not number two or more labels from 0, so it is no classifier.',
  );
}
