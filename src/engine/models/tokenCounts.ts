import { statSync } from 'node:fs';
import { readSpec } from '../checkpoint/spec';
import { chatTokenizerOf } from '../gguf/ggufVocabulary';
import { openGguf } from '../gguf/llamaCpp';
import type { ChatMessage } from '../text/chatFormat';
import { chatTokenizerIn } from '../text/folderVocabulary';
import { sharedLength } from '../text/sharedLength';
import { TextTokenizer } from '../text/textTokenizer';

export interface CountRequest {
  /** A folder, or a GGUF file. */
  checkpoint: string;

  prompts: ChatMessage[][];
  inputs: string[][];
  texts: string[];
  answers: string[];
  maxTokens?: number;
  thinking?: boolean;
}

let last: ({ checkpoint: string } & Awaited<ReturnType<typeof readerOf>>) | undefined;

async function readerOf(checkpoint: string) {
  if (statSync(checkpoint).isFile()) {
    const model = await openGguf(checkpoint, { vocabOnly: true });
    return { context: model.fileInsights.trainContextSize!, tokenizer: chatTokenizerOf(model) };
  }
  const { kind, contextLength: context } = readSpec(checkpoint);
  return {
    context,
    tokenizer: kind === 'encoder' ? new TextTokenizer(checkpoint) : chatTokenizerIn(checkpoint),
  };
}

/** Counts as a run would, and needs no weights. */
export async function countTokens(request: CountRequest) {
  const { checkpoint, prompts, inputs, texts, answers, maxTokens, thinking } = request;
  if (last?.checkpoint !== checkpoint) last = { checkpoint, ...(await readerOf(checkpoint)) };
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
