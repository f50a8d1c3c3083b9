import { readSpec } from '../checkpoint/spec';
import type { ChatMessage } from './chatFormat';
import { ChatTokenizer } from './chatTokenizer';
import { sharedLength } from './sharedLength';
import { TextTokenizer } from './textTokenizer';

export interface CountRequest {
  checkpoint: string;
  prompts: ChatMessage[][];
  inputs: string[][];
  texts: string[];
  answers: string[];
  maxTokens?: number;
  thinking?: boolean;
}

let last: { checkpoint: string; context: number; tokenizer: ChatTokenizer | TextTokenizer } | undefined;

/** Counts as a run would, and needs no weights. */
export function countTokens(request: CountRequest) {
  const { checkpoint, prompts, inputs, texts, answers, maxTokens, thinking } = request;
  if (last?.checkpoint !== checkpoint) {
    const { kind, contextLength: context } = readSpec(checkpoint);
    last = {
      checkpoint,
      context,
      tokenizer: new (kind === 'encoder' ? TextTokenizer : ChatTokenizer)(checkpoint),
    };
  }
  const { tokenizer, context } = last;
  if (tokenizer instanceof TextTokenizer) {
    const overflows = inputs.map((parts) => tokenizer.overflowOf(parts, context));
    return {
      isClassifier: true,
      prompts: inputs.map((parts, i) => overflows[i] ?? tokenizer.encode(parts).ids.length),
      partlyCounted: indicesOf(overflows),
      shared: 0,
      room: context,
      texts: [],
    };
  }

  const overflows = prompts.map((messages) => tokenizer.overflowOf(messages, context));
  // The beginnings of a prompt that is far too long still show what it shares, and what room its answers need.
  const asked = prompts
    .map((messages, i) => (overflows[i] === undefined ? messages : messages.map(beginningOf)))
    .map((messages) =>
      maxTokens === undefined
        ? tokenizer.encodeForAnswers(messages, answers)
        : { ...tokenizer.encodeForReply(messages, thinking), answers: [] },
    );
  const encoded = asked.map(({ prompt }) => prompt);
  const longestAnswer = asked
    .flatMap((one) => one.answers)
    .reduce((longest, { length }) => Math.max(longest, length), 0);
  return {
    isClassifier: false,
    prompts: encoded.map(({ length }, i) => overflows[i] ?? length),
    partlyCounted: indicesOf(overflows),
    shared: encoded.length && Math.min(...encoded.map((tokens) => sharedLength(encoded[0]!, tokens))),
    room: context - (maxTokens ?? longestAnswer),
    texts: texts.map((text) =>
      tokenizer.overflowOfText(text, context) === undefined ? tokenizer.encodeText(text).length : null,
    ),
  };
}

const indicesOf = (overflows: (number | undefined)[]) =>
  [...overflows.keys()].filter((i) => overflows[i] !== undefined);

const beginningOf = ({ role, content }: ChatMessage) => ({ role, content: content.slice(0, 16_384) });
