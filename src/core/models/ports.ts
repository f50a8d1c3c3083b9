import type { Place } from '../diagnostics';
import type { ModelSettings } from '../settings/modelSchema';
import type { Message } from '../template/messages';
import type { Work } from '../work';
import type { Answer, Decoding, Reply } from './answer';
import type { LocalIdentity, ServerIdentity } from './identity';

// What the core needs of the world. `src/node` makes these real, and tests script them.

/** A checkpoint to run on this machine. */
export interface LocalModel extends Pick<ModelSettings, 'revision' | 'weights' | 'device'> {
  kind: 'local';
  id: string;
  /** Set when `id` is the path of a folder or of a GGUF file. */
  path?: string;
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

export interface ModelOpening extends Work {
  /** Called once the kind of model is known, and before its weights are downloaded. A classifier has `classes`. */
  accept: (classes: string[] | undefined) => void;
}

export interface AskRequest {
  /** For a classifier, a message for each text. A last message from the assistant is how its reply begins. */
  prompts: Message[][];
  /** Prompts that stand for the whole run, so that a model can treat a row alike whichever rows are cached. */
  typicalPrompts: Message[][];
  answers: string[];
  /** Every answer is scored after each of these, given that the reply goes on with it. */
  leads?: string[];
  /** See `AnswerPlan`. */
  onlyLikeliest?: true;
}

export interface GenerateRequest extends Pick<AskRequest, 'typicalPrompts'> {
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
  /** Its replies are paid for, so a run sums their tokens. */
  reportsUsage?: boolean;
  /** Whether a cached reply still answers what is asked. By default, every one does. */
  canReuse?(reply: Reply): boolean;
  /** For a model whose identity does not fix its contents. It sends no row, and asks nothing of the user. */
  currentModel?(decoding: Decoding, work: Work): Promise<CurrentModel>;
  /** Called only if some answer is not cached. */
  load(work: Work): Promise<void>;
  /** Yields samples as they finish. */
  generate(request: GenerateRequest, work: Work): AsyncIterable<Generated[]>;
}

export interface StatesRequest extends AskRequest {
  /** For each prompt and each typical one, the same with other text in the row's place. */
  blanks: Message[][];
  typicalBlanks: Message[][];
  /** Each answer gets the score of its first token. */
  firstTokensOnly: boolean;
}

export interface HiddenStates {
  /** How many numbers stand for a row. */
  width: number;
  /** Yields each prompt's states, with its answers' scores, as they finish. */
  ask(
    request: StatesRequest,
    work: Work,
  ): AsyncIterable<
    ({ index: number } & ({ scores: (number | null)[]; states: Float32Array } | { failure: string }))[]
  >;
}

export interface VectorCache {
  get(text: string): Float32Array | undefined;
  put(entries: [text: string, vector: Float32Array][]): void;
}

/** A sentence embedding, whose vectors are cached. */
export interface Embedder {
  revision: string;
  embed(texts: string[], work: Work): Promise<Float32Array[]>;
}

export interface Model extends TextModel {
  identity: LocalIdentity;
  /** Only a chat model that runs on Assay's own graph has them. */
  hiddenStates?: HiddenStates;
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
