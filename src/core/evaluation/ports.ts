import type { Table } from '../data/table';
import type { Place } from '../diagnostics';
import type { Answer, LocalIdentity, RunEnding, RunHeader, RunRow } from '../results/run';
import type { DatasetSettings, ModelSettings } from '../settings/schema';
import type { Message } from '../template/messages';

// What the core needs of the world. `src/node` makes these real, and tests script them.

export interface Files {
  /** An absolute path: relative to the file that names it, or else to the working directory. */
  resolve(path: string, namedIn: string | undefined): string;
  isFolder(path: string): boolean;
  /** `place` is where the file was named, for the message when it cannot be opened. */
  readTable(dataset: DatasetSettings, place: Place | undefined): Promise<Table>;
}

/** A checkpoint to run on this machine. */
export interface LocalModel extends Omit<ModelSettings, 'column'> {
  kind: 'local';
  id: string;
  /** Set when `id` is a folder's path. */
  folder?: string;
  place?: Place;
}

/** What is being waited for, with the share of it that is done where that is known. */
export interface Activity {
  title: string;
  share?: number;
}

export interface Work {
  signal: AbortSignal;
  onActivity: (activity: Activity) => void;
}

export interface ModelOpening extends Work {
  /** Called once the kind of model is known, and before its weights are downloaded. A classifier has `classes`. */
  accept: (classes: string[] | undefined) => void;
}

export interface AskRequest {
  /** For a classifier, a message for each text. */
  prompts: Message[][];
  /** Prompts that stand for the whole run, so that a model can treat a row alike whichever rows are cached. */
  sample: Message[][];
  answers: string[];
}

export interface Model {
  identity: LocalIdentity;
  /** Called only if some answer is not cached. */
  load(work: Work): Promise<void>;
  /** Yields answers as they finish, each with the index of its prompt. */
  ask(request: AskRequest, work: Work): AsyncIterable<{ index: number; answer: Answer }[]>;
}

/** The stored answers of one model to one set of candidate answers. */
export interface AnswerCache {
  get(messages: Message[]): Answer | undefined;
  put(entries: { messages: Message[]; answer: Answer }[]): void;
}

export interface RunWriter {
  append(rows: RunRow[]): void;
  close(ending: RunEnding): void;
}

export interface NearestRequest {
  /** Texts, in consecutive groups. */
  candidates: string[];
  groupSizes: number[];
  queries: string[];
  /** How many to find in each group. */
  amount: number;
}

export interface Services {
  /** For each query, indices of candidates, the nearest in meaning first. */
  findNearest(request: NearestRequest, work: Work): Promise<number[][]>;
  openModel(model: LocalModel, opening: ModelOpening): Promise<Model>;
  openCache(model: LocalIdentity, answers: string[]): Promise<AnswerCache>;
  newRunId(): string;
  createRun(header: RunHeader): RunWriter;
}
