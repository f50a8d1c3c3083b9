import type { LocalModel } from '../models/ports';
import type { Message } from '../template/messages';

/** Plain data, so that it can cross from a worker. */
export interface TokenRequest {
  model: LocalModel;
  /** For a chat model. */
  prompts: Message[][];
  /** For a classifier, a row's texts in place of each prompt. */
  inputs: string[][];
  /** To count by themselves. */
  texts: string[];
  answers: string[];
  /** Absent if answers are scored. */
  maxTokens?: number;
  thinking?: boolean;
}

export interface TokenCounts {
  isClassifier: boolean;
  prompts: number[];
  /** The indices of prompts so far past the context that counting stopped. They have at least that many tokens. */
  partlyCounted?: number[];
  /** How many tokens all prompts begin with. */
  shared: number;
  /** The longest prompt that leaves room for the answer. */
  room: number;
  /** Null for one that is far past the context. */
  texts: (number | null)[];
}

/** Undefined if the model's tokenizer is not on this machine, or cannot take these prompts. Nothing is downloaded. */
export type TokenCounter = (request: TokenRequest) => Promise<TokenCounts | undefined>;

/** For want of a tokenizer. English has about four bytes a token. */
export function estimateTokens(text: string): number {
  return Math.ceil(new TextEncoder().encode(text).length / 4);
}
