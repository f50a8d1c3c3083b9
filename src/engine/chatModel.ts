import type { InferenceSession } from 'onnxruntime-node';
import type { DecoderSpec } from './checkpoint/decoderSpec';
import { TensorSource } from './checkpoint/tensorSource';
import { CheckpointError } from './checkpointError';
import { Decoder } from './decoding/decoder';
import { runTasks, type Steps, type Task } from './decoding/scheduler';
import { answerTree, scoreAnswers } from './decoding/scoring';
import { chooseTrunk } from './decoding/tokenTree';
import { embeddingsOf } from './graph/decoderGraph';
import { ChatTokenizer, type ChatMessage } from './text/chatTokenizer';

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

export type Result<Value> = { index: number } & ({ value: Value } | { failure: string });

/** Sent after every call of the graph, which is also when work can be stopped. */
export type Update<Value> = { trunk: number } | { results: Result<Value>[] };

export type Scores = (number | null)[];

export const defaultPackSize = 128;

/** A loaded chat model. */
export class ChatModel {
  readonly decoder: Decoder;
  readonly tokenizer: ChatTokenizer;

  constructor(checkpoint: string, spec: DecoderSpec, session: InferenceSession, packSize = defaultPackSize) {
    this.tokenizer = new ChatTokenizer(checkpoint);
    this.decoder = new Decoder(spec, session, embeddingsOf(spec, new TensorSource(checkpoint)), packSize);
  }

  score({ answers, negligible = 1e-4, ...prompts }: ScoreRequest): AsyncGenerator<Update<Scores>> {
    const tokens = answers.map((answer) => this.checked(this.tokenizer.encodeText(answer)));
    const tree = answerTree(tokens);
    const longest = Math.max(...tokens.map(({ length }) => length));
    return this.run(prompts, { longest, total: longest }, () =>
      scoreAnswers(tree, answers.length, negligible),
    );
  }

  private async *run<Value>(
    { prompts, sample }: Prompts,
    reply: { longest: number; total: number },
    stepsFor: (index: number) => Steps<Value>,
  ): AsyncGenerator<Update<Value>> {
    const { decoder } = this;
    const room = decoder.spec.contextLength - reply.longest;
    const encode = (messages: ChatMessage[]) => this.checked(this.tokenizer.encodeChat(messages));
    const fitting = sample.map(encode).filter(({ length }) => length <= room);
    const longCount = fitting.filter(({ length }) => decoder.isLong(length)).length;
    const trunk = { tokens: chooseTrunk(fitting), long: longCount > fitting.length / 2 };

    const tooLong: Result<Value>[] = [];
    function* tasks(): Generator<Task<Result<Value>>> {
      for (const [index, messages] of prompts.entries()) {
        const prompt = encode(messages);
        if (prompt.length <= room) {
          yield { prompt, growth: reply.total, steps: numbered(index, stepsFor(index)) };
        } else {
          const count = (tokens: number) => tokens.toLocaleString('en-US');
          tooLong.push({
            index,
            failure: `Too long: the prompt has ${count(prompt.length)} tokens, and the model has room for ${count(room)} before its answer. Shorten the row or the prompt, or choose a model with a longer context.`,
          });
        }
      }
    }

    for await (const share of decoder.computeTrunk(trunk)) yield { trunk: share };
    for await (const results of runTasks(decoder, trunk, tasks()))
      yield { results: [...tooLong.splice(0), ...results] };
    if (tooLong.length) yield { results: tooLong };
  }

  private checked(tokens: number[]): number[] {
    if (tokens.length > 0 && tokens.every((token) => token < this.decoder.spec.vocabulary)) return tokens;
    throw new CheckpointError(
      'Its tokenizer gives tokens that its weights lack. The two are from different models.',
    );
  }
}

function* numbered<Value>(index: number, steps: Steps<Value>): Steps<Result<Value>> {
  return { index, value: yield* steps };
}
