import { CheckpointError } from '../checkpointError';
import { generate, type Decoding, type Generated } from '../decoding/generation';
import type { Steps, Task } from '../decoding/scheduler';
import { answerTree, scoreAnswers } from '../decoding/scoring';
import type { ChatMessage, ChatTokenizer } from '../text/chatTokenizer';
import { tooLong, type Result, type Scores, type Update } from './updates';

export interface Prompts {
  prompts: ChatMessage[][];
  /** Prompts from the whole run, cached or not, to find its trunk in. The same sample gives the same results. */
  sample: ChatMessage[][];
}

export interface ScoreRequest extends Prompts {
  answers: string[];
  /** An answer under this share of the best one is not finished. */
  negligible?: number;
}

/** With `streams`, the replies so far are sent after every token. That is for one prompt at a time. */
export type GenerateRequest = Prompts & Decoding & { streams?: boolean };

export interface Reply extends Generated {
  text: string;
}

/** Computes next-token distributions for tasks: Assay's own graph, or a ready-made one. */
export interface ChatBackend {
  contextLength: number;
  vocabulary: number;
  /** Every token computed since loading. */
  readonly computedTokens: number;
  run<Value>(tasks: IterableIterator<Task<Result<Value>>>, sample: number[][]): AsyncGenerator<Update<Value>>;
}

/** A loaded chat model. */
export class ChatModel {
  constructor(
    readonly tokenizer: ChatTokenizer,
    readonly backend: ChatBackend,
  ) {}

  score({ answers, negligible = 1e-4, ...prompts }: ScoreRequest): AsyncGenerator<Update<Scores>> {
    const tokens = answers.map((answer) => this.checked(this.tokenizer.encodeText(answer)));
    const tree = answerTree(tokens);
    const longest = Math.max(...tokens.map(({ length }) => length));
    const reply = { longest, total: longest, allowThinking: false };
    return this.run(prompts, reply, () => scoreAnswers(tree, answers.length, negligible));
  }

  /** A reply for each sample of each prompt. */
  async *generate({
    prompts,
    sample,
    streams,
    ...decoding
  }: GenerateRequest): AsyncGenerator<Update<Reply[]>> {
    const { tokenizer } = this;
    const { maxTokens, samples } = decoding;
    const reply = { longest: maxTokens, total: maxTokens * samples.length, allowThinking: true };
    const written: string[][] = [];
    const onStep = (sofar: Generated[]) => written.push(sofar.map(({ tokens }) => tokenizer.decode(tokens)));
    const updates = this.run({ prompts, sample }, reply, function* (prompt) {
      const generated = yield* generate(prompt, decoding, tokenizer.endTokens, streams ? onStep : undefined);
      return generated.map((one) => ({ ...one, text: tokenizer.decode(one.tokens) }));
    });
    for await (const update of updates) {
      for (const texts of written.splice(0)) yield { results: [], written: texts };
      yield update;
    }
  }

  private async *run<Value>(
    { prompts, sample }: Prompts,
    reply: { longest: number; total: number; allowThinking: boolean },
    stepsFor: (prompt: number[]) => Steps<Value>,
  ): AsyncGenerator<Update<Value>> {
    const room = this.backend.contextLength - reply.longest;
    const encode = (messages: ChatMessage[]) =>
      this.checked(this.tokenizer.encodeChat(messages, reply.allowThinking));
    const failures: Result<Value>[] = [];
    function* tasks(): Generator<Task<Result<Value>>> {
      for (const [index, messages] of prompts.entries()) {
        const prompt = encode(messages);
        if (prompt.length > room) failures.push(tooLong(index, prompt.length, room));
        else yield { prompt, growth: reply.total, steps: numbered(index, stepsFor(prompt)) };
      }
    }

    const fitting = sample.map(encode).filter(({ length }) => length <= room);
    for await (const update of this.backend.run(tasks(), fitting)) {
      yield 'trunk' in update ? update : { results: [...failures.splice(0), ...update.results] };
    }
    if (failures.length) yield { results: failures };
  }

  private checked(tokens: number[]): number[] {
    if (tokens.length > 0 && tokens.every((token) => token < this.backend.vocabulary)) return tokens;
    throw new CheckpointError(
      'Its tokenizer gives tokens that its weights lack. The two are from different models.',
    );
  }
}

function* numbered<Value>(index: number, steps: Steps<Value>): Steps<Result<Value>> {
  return { index, value: yield* steps };
}
