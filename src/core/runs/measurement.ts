import { sum } from 'd3-array';
import type { Usage } from '../models/answer';
import type { Message } from '../template/messages';

/** All that one run asked of its model in one way. For a local model, a request is one prompt, and no tokens are counted. */
export interface Measurement extends Usage {
  /** Equal for requests that get replies of a like length and take a like time, as in "replies, 10 rows each". */
  way: string;
  /** Absent where nothing is written. */
  maxTokens?: number;
  /** How many replies were asked for at a time, and how often. */
  pace?: string;
  /** The sum of `sizeOf` over the prompts. */
  size: number;
  /** How many replies reached `maxTokens`. */
  cutOff: number;
  /** Without loading the model. */
  seconds: number;
}

export const reasoningWay = 'reasoning';
export const afterReasoning = ' after reasoning';

export const followsReasoning = ({ way }: Measurement): boolean => way.includes(afterReasoning);

/** A rule of thumb for English, until a run has measured the model's own. */
export const usualSizeOfToken = 4;

// A chat template puts a few tokens around each message.
const sizeAroundMessage = 4 * usualSizeOfToken;

/** About the prompt's bytes in UTF-8, which tokens follow better than characters when the script changes. */
export function sizeOf(messages: Message[]): number {
  return sum(messages, ({ content }) => {
    let bytes = content.length;
    for (let i = 0; i < content.length; i++) {
      const code = content.charCodeAt(i);
      if (code > 0x7f) bytes += code > 0x7ff && (code < 0xd800 || code > 0xdfff) ? 2 : 1;
    }
    return bytes + sizeAroundMessage;
  });
}

/** A total is unknown as soon as one of its parts is. */
export function totalOf(amounts: (number | null)[]): number | null {
  return amounts.includes(null) ? null : sum(amounts);
}

export function totalUsage(parts: Usage[]): Usage {
  return {
    requests: sum(parts, ({ requests }) => requests),
    promptTokens: totalOf(parts.map(({ promptTokens }) => promptTokens)),
    replyTokens: totalOf(parts.map(({ replyTokens }) => replyTokens)),
  };
}
