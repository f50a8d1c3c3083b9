import type { Label } from '../data/labels';
import type { DatasetSettings, ExampleSettings, ModelSettings } from '../settings/schema';
import type { Message } from '../template/messages';
import type { Figures } from './figures';

export interface LocalIdentity {
  kind: 'local';
  name: string;
  /** A commit, or a hash of a folder's contents. */
  revision: string;
  weights: string;
  device: string;
  engine: number;
  /** A classifier's own labels, in the order of its scores. */
  classes?: string[];
  /** It ran from the repository's own ONNX export. */
  exported?: boolean;
}

export type ModelIdentity = LocalIdentity | { kind: 'column'; name: string };

/** What the model gave, before it is read as a label. */
export type Answer =
  /** One for each of each label's answers in order, or for each of a classifier's classes. Null for one too unlikely to finish. */
  | { kind: 'scores'; logProbabilities: (number | null)[] }
  | { kind: 'cell'; value: string }
  | { kind: 'failed'; reason: string };

export interface RunHeader {
  id: string;
  started: string;
  prompt: { file: string; name: string; text: string };
  settings: { data: DatasetSettings; examples?: ExampleSettings; model: ModelSettings; positive?: string };
  model: ModelIdentity;
  labels: Label[];
  columns: string[];
  /** Indices into `columns`. */
  textColumns: number[];
  /** The lines of the examples in their file, in the prompt's order. */
  exampleLines: number[];
  counts: { read: number; withoutGold: number; planned: number };
  warnings: string[];
}

export interface RunRow {
  id: string;
  line: number;
  gold: string;
  cells: string[];
  messages?: Message[];
  answer: Answer;
  cached: boolean;
}

export interface RunEnding {
  status: 'finished' | 'cancelled' | 'failed';
  reason?: string;
  /** Without loading the model. */
  seconds: number;
  /** So that runs can be listed without reading their rows. */
  headline: Pick<Figures, 'rows' | 'failed' | 'accuracy' | 'accuracyInterval' | 'macroF1'>;
}

/** A run without an ending is still going, or was cut off. */
export interface RunSummary {
  header: RunHeader;
  ending?: RunEnding;
}

export interface Run extends RunSummary {
  rows: RunRow[];
}

export function statusOf({ ending }: Pick<RunSummary, 'ending'>): RunEnding['status'] | 'unfinished' {
  return ending?.status ?? 'unfinished';
}
