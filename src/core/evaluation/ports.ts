import type { BaselineRequest } from '../baselines/baseline';
import type { KeepsJson, Table } from '../data/table';
import type { Place } from '../diagnostics';
import type {
  Answer,
  Decoding,
  LocalIdentity,
  Reply,
  RunEnding,
  RunHeader,
  RunRow,
  ServerIdentity,
} from '../results/run';
import type { DatasetSettings, ModelSettings } from '../settings/schema';
import type { Message } from '../template/messages';

// What the core needs of the world. `src/node` makes these real, and tests script them.

export interface Files {
  /** An absolute path: relative to the file that names it, or else to the working directory. */
  resolve(path: string, namedIn: string | undefined): string;
  /** The path by which the file `namedIn` would name `file`, with forward slashes. */
  relative(file: string, namedIn: string): string;
  isFolder(path: string): boolean;
  readText(file: string, place: Place | undefined): string;
  /** As `resolve`, for a path that must not lead out of the workspace. */
  resolveInside(path: string, namedIn: string): string;
  /** Stands for a file's contents as they were last read. */
  digestOf(file: string): string;
  /** `place` is where the file was named, for the message when it cannot be opened. */
  readTable(dataset: DatasetSettings & KeepsJson, place: Place | undefined): Promise<Table>;
}

/** A checkpoint to run on this machine. */
export interface LocalModel extends Pick<ModelSettings, 'revision' | 'weights' | 'device'> {
  kind: 'local';
  id: string;
  /** Set when `id` is a folder's path. */
  folder?: string;
  place?: Place;
}

export interface ServerModel extends Pick<ServerIdentity, 'service' | 'request'> {
  kind: 'server';
  id: string;
  url: string;
  concurrency: number;
  requestsPerMinute?: number;
  /** In seconds. */
  timeout: number;
  /** The user wrote `answer.temperature`, so the server's own cannot stand in for it. */
  isTemperatureGiven: boolean;
}

/** What is being waited for, with the share of it that is done where that is known. */
export interface Activity {
  title: string;
  share?: number;
}

export interface Work {
  signal: AbortSignal;
  onActivity: (activity: Activity) => void;
  /** Asks for replies as they are written: each sample's text so far. */
  onText?: (texts: string[]) => void;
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

export interface GenerateRequest extends Pick<AskRequest, 'sample'> {
  /** Each with the numbers of the samples to draw. */
  prompts: { messages: Message[]; samples: number[] }[];
  decoding: Decoding;
}

/** Sample `number` of the prompt at `index`. */
export type Generated = { index: number; number: number } & ({ reply: Reply } | { failure: string });

/** The model that a server says is answering now, or why that is not known. */
export type CurrentModel = ({ name: string } | { name?: undefined; obstacle: string }) & {
  /** For a server that cuts prompts without an error: whether a cached reply may be to a prompt that it cut. */
  mayHaveCut?(reply: Reply, messages: Message[]): boolean;
};

export interface TextModel {
  identity: LocalIdentity | ServerIdentity;
  /** Whether a cached reply still answers what is asked. By default, every one does. */
  canReuse?(reply: Reply): boolean;
  /** For a model whose identity does not fix its contents. It sends no row, and asks nothing of the user. */
  currentModel?(decoding: Decoding, work: Work): Promise<CurrentModel>;
  /** Called only if some answer is not cached. */
  load(work: Work): Promise<void>;
  /** Yields samples as they finish. */
  generate(request: GenerateRequest, work: Work): AsyncIterable<Generated[]>;
}

export interface Model extends TextModel {
  identity: LocalIdentity;
  /** Yields answers as they finish, each with the index of its prompt. */
  ask(request: AskRequest, work: Work): AsyncIterable<{ index: number; answer: Answer }[]>;
}

/** The stored answers of one model to one set of candidate answers, or with one way of decoding. `number` is a sample's. */
export interface AnswerCache {
  /** With `since`, a time in milliseconds, an answer that is older counts as none. */
  get(messages: Message[], number?: number, since?: number): Answer | undefined;
  /** Whether there is an answer of any age. */
  has(messages: Message[], number?: number): boolean;
  put(entries: { messages: Message[]; number?: number; answer: Answer }[]): void;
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
  openServer(server: ServerModel): TextModel;
  /** Throws unless each file is in the workspace, or the user agrees to its text going to a server. */
  requireFileConsent(files: string[], server: ServerModel): Promise<void>;
  openCache(
    model: TextModel['identity'],
    asked: { answers: string[] } | { decoding: Decoding },
  ): Promise<AnswerCache>;
  predictBaseline(request: BaselineRequest, work: Work): Promise<string[]>;
  /** For each text, where the first group of the last match is. `place` is the pattern's, for the message if it runs away. */
  matchPattern(
    pattern: string,
    texts: string[],
    place: Place | undefined,
  ): Promise<([number, number] | null)[]>;
  newRunId(): string;
  createRun(header: RunHeader): RunWriter;
}
