import { classesOf, type ModelIdentity } from './identity';

/** One field of a reply that is held to a JSON object. Without `choices`, it is free text or null. */
export interface FormField {
  name: string;
  /** As JSON. */
  choices?: string[];
  isList?: boolean;
  isNumber?: boolean;
}

/** With the messages and the sample's number, all that a reply depends on. */
export interface Decoding {
  maxTokens: number;
  temperature: number;
  seed: number;
  /** Absent where the model's own default applies. */
  thinking?: boolean;
  form?: FormField[];
}

/** A probability, or how to fit one on training rows. */
export type ThresholdRule = number | 'best' | { precision: number } | { recall: number };

export interface Generation {
  decoding: Decoding;
  samples: number;
  pattern?: string;
  field?: string;
  rowsPerRequest?: number;
}

/** The `answer` settings, resolved. Without `generate`, a chat model's labels are scored. */
export interface AnswerPlan {
  unparsed?: string;
  calibrate?: 'batch';
  /** A chat model finishes only the answers that can be among the five likeliest, or have 1% of the label mass. */
  onlyLikeliest?: true;
  /** A column's predictions all go through `data.relabel`, even those that are labels. */
  relabelsAll?: boolean;
  generate?: Generation;
  /** How the model reasons before it is asked for its answer. */
  reason?: Decoding;
  thresholds?: { label: string; rule: ThresholdRule }[];
  /** A row under this confidence is deferred. */
  unsure?: number;
}

export const fitsThresholds = ({ thresholds = [] }: AnswerPlan): boolean =>
  thresholds.some(({ rule }) => typeof rule !== 'number');

export interface Reply {
  text: string;
  /** It reached `maxTokens`. */
  isCutOff: boolean;
  /** For a reply that was held to a form, the probability of all that the model chose in it. */
  probability?: number;
  /** The server marked it as a refusal, or filtered it. */
  isRefusal?: boolean;
  /** What a server gave apart from the text. */
  thinking?: string;
  /** The server refused Assay's default temperature, and used its own. */
  hasServerTemperature?: boolean;
  /** The model that a server said wrote it, or null if it did not say. The first release stored neither. */
  reportedModel?: string | null;
  /** For a reply of the first release, the model that the server had when the reply was first used again. */
  assumedModel?: string;
  /** `thinking` is the part of `reply` that a server says went into thinking, which it may not show. */
  tokens?: { prompt: number; reply: number; thinking?: number };
  /** For tokens near the text's ends, the likeliest ones that a server could have written, with log-probabilities. */
  choices?: { start: number; end: number; top: [string, number][] }[];
  /** What `pattern` picked, counted from the text's `matchOrigin`. It is in the run, so that opening one runs no pattern. */
  match?: [number, number] | null;
  /** The row's place in a list. One that `isRetry` was asked about alone, after a wrong list. */
  item?: { index: number; of: number; isRetry?: boolean };
}

/** Tokens are null if the server did not always say. */
export interface Usage {
  requests: number;
  promptTokens: number | null;
  replyTokens: number | null;
}

/** What the model gave, before it is read as a label. */
export type Answer =
  /** One for each of each label's answers in order, or for each of a classifier's classes. Null for one too unlikely to finish. */
  | { kind: 'scores'; logProbabilities: (number | null)[]; reasoning?: Reasoning }
  /** One for each sample. */
  | { kind: 'replies'; replies: Reply[]; reasoning?: Reasoning }
  /** A column's cell, or a baseline's label. */
  | { kind: 'cell'; value: string }
  | { kind: 'failed'; reason: string };

/** What the model wrote first, under `answer.reason`. */
export type Reasoning = Pick<Reply, 'text' | 'isCutOff'>;

export const reasoningOf = (answer: Answer): Reasoning | undefined =>
  'reasoning' in answer ? answer.reasoning : undefined;

export const repliesOf = (answer: Answer): Reply[] => (answer.kind === 'replies' ? answer.replies : []);

export const hasCutOffReply = (answer: Answer): boolean => repliesOf(answer).some(({ isCutOff }) => isCutOff);

/** An empty pair of tags is what some models write when their thinking is off. */
export function showsThinking({ text, thinking, tokens }: Reply): boolean {
  const isTagged = text.trimStart().startsWith('<think>') || text.includes('</think>');
  const inText = isTagged ? text.split('</think>', 1)[0]!.replace('<think>', '') : '';
  return Boolean(tokens?.thinking) || `${thinking ?? ''}${inText}`.trim() !== '';
}

/** What the model said in its own words: its reply or replies, a column's cell, or a classifier's likeliest class. */
export function outputOf(model: ModelIdentity, answer: Answer): string | string[] | null {
  if (answer.kind === 'cell') return answer.value;
  const reasoning = reasoningOf(answer);
  if (reasoning) return [reasoning, ...repliesOf(answer)].map(({ text }) => text).join('\n\n');
  if (answer.kind === 'replies')
    return answer.replies.length > 1 ? answer.replies.map(({ text }) => text) : answer.replies[0]!.text;
  if (answer.kind !== 'scores') return null;
  const scores = answer.logProbabilities.map((score) => score ?? -Infinity);
  return classesOf(model)?.[scores.indexOf(Math.max(...scores))] ?? null;
}

export const modelBehind = (reply: Reply): string | undefined => reply.reportedModel ?? reply.assumedModel;
