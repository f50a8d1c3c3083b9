import { readSpec } from '../checkpoint/spec';
import { ChatTokenizer, type ChatMessage } from './chatTokenizer';
import { sharedLength } from '../decoding/tokenTree';
import { TextTokenizer } from './textTokenizer';

export interface CountRequest {
  checkpoint: string;
  prompts: ChatMessage[][];
  inputs: string[][];
  texts: string[];
  answers: string[];
  maxTokens?: number;
}

let last: { checkpoint: string; context: number; tokenizer: ChatTokenizer | TextTokenizer } | undefined;

/** Counts as a run would, and needs no weights. */
export function countTokens({ checkpoint, prompts, inputs, texts, answers, maxTokens }: CountRequest) {
  if (last?.checkpoint !== checkpoint) {
    const { kind, contextLength: context } = readSpec(checkpoint);
    last = {
      checkpoint,
      context,
      tokenizer: new (kind === 'encoder' ? TextTokenizer : ChatTokenizer)(checkpoint),
    };
  }
  const { tokenizer, context } = last;
  if (tokenizer instanceof TextTokenizer)
    return {
      isClassifier: true,
      prompts: inputs.map((parts) => tokenizer.encode(parts).ids.length),
      shared: 0,
      room: context,
      texts: [],
    };

  const lengthOf = (text: string) => tokenizer.encodeText(text).length;
  const encoded = prompts.map((messages) => tokenizer.encodeChat(messages, maxTokens !== undefined));
  return {
    isClassifier: false,
    prompts: encoded.map(({ length }) => length),
    shared: encoded.length && Math.min(...encoded.map((tokens) => sharedLength(encoded[0]!, tokens))),
    room: context - (maxTokens ?? Math.max(0, ...answers.map(lengthOf))),
    texts: texts.map(lengthOf),
  };
}
