import { CheckpointError } from '../checkpointError';
import { generate, type Decoding, type Generated } from '../decoding/generation';
import { pooled } from '../decoding/pooling';
import type { Steps, Task } from '../decoding/scheduler';
import { answerTree, scoreAnswers, scoreFirstTokens, type Pruning } from '../decoding/scoring';
import type { ChatMessage } from '../text/chatFormat';
import type { ChatTokenizer, ReplyPrompt } from '../text/chatTokenizer';
import { sharedLength } from '../text/sharedLength';
import { farTooLong, tooLong, type Result, type Scores, type Update } from './updates';

export interface Prompts {
  prompts: ChatMessage[][];
  /** Prompts from the whole run, cached or not, to find its trunk in. The same ones give the same results. */
  typicalPrompts: ChatMessage[][];
}

export interface ScoreRequest extends Prompts, Pruning {
  answers: string[];
}

export interface StatesRequest extends ScoreRequest {
  /** For each prompt and each typical one, the same with other text in the row's place. Where they part, the row's own tokens begin. */
  blanks: ChatMessage[][];
  typicalBlanks: ChatMessage[][];
  /** Each answer gets the score of its first token, which computes nothing beyond the prompt. */
  firstTokensOnly?: boolean;
}

export interface States {
  scores: Scores;
  states: Float32Array;
}

/** With `streams`, the replies so far are sent after every token. That is for one prompt at a time. */
export type GenerateRequest = Prompts & Decoding & { thinking?: boolean; streams?: boolean };

export interface Reply extends Generated {
  text: string;
}

/** Computes next-token distributions for tasks: Assay's own graph, a ready-made one, or llama.cpp. */
export interface ChatBackend {
  contextLength: number;
  vocabulary: number;
  /** It holds one run of tokens at a time, so a prompt's samples are drawn one after another. */
  hasOneSequence?: boolean;
  /** Every token computed since loading. */
  readonly computedTokens: number;
  run<Value>(
    tasks: IterableIterator<Task<Result<Value>>>,
    typicalPrompts: number[][],
  ): AsyncGenerator<Update<Value>>;
}

/** A prompt's task, with the most tokens that one of its answers or replies can have. */
type PromptTask<Value> = Task<Value> & { longest: number };

/** A loaded chat model. */
export class ChatModel {
  constructor(
    readonly tokenizer: ChatTokenizer,
    readonly backend: ChatBackend,
  ) {}

  score(request: ScoreRequest): AsyncGenerator<Update<Scores>> {
    return this.run(request, (messages) => this.scoringTask(messages, request));
  }

  /** The scores, and the hidden states of each row's own tokens, which do not depend on what a run's prompts share. */
  states(request: StatesRequest): AsyncGenerator<Update<States>> {
    const { prompts, typicalPrompts, blanks, typicalBlanks } = request;
    const blankOf = new Map(
      [...prompts, ...typicalPrompts].map((messages, i) => [
        messages,
        blanks[i] ?? typicalBlanks[i - prompts.length]!,
      ]),
    );
    return this.run(request, (messages) => {
      const { steps, ...task } = this.scoringTask(messages, request, request.firstTokensOnly);
      const shared = sharedLength(task.prompt, this.tokenizer.encodeChat(blankOf.get(messages)!));
      // A prompt's first token is not computed, since its keys come with the built model.
      const from = Math.max(1, Math.min(shared, task.prompt.length - 1));
      let states: Float32Array;
      function* withStates(): Steps<States> {
        return { scores: yield* steps, states };
      }
      return {
        ...task,
        steps: withStates(),
        states: { from, receive: (tokens) => (states = pooled(tokens)) },
      };
    });
  }

  private scoringTask(
    messages: ChatMessage[],
    { answers, negligible, onlyLikeliest }: ScoreRequest,
    firstTokensOnly = false,
  ): PromptTask<Scores> {
    const encoded = this.tokenizer.encodeForAnswers(messages, answers);
    const tokens = encoded.answers.map((answer) => this.checked(answer));
    const longest = Math.max(...tokens.map(({ length }) => length));
    const steps = firstTokensOnly
      ? scoreFirstTokens(tokens)
      : scoreAnswers(answerTree(tokens), answers.length, { negligible, onlyLikeliest });
    return {
      prompt: this.checked(encoded.prompt),
      longest,
      growth: longest,
      wanted: [...new Set(tokens.flat())],
      steps,
    };
  }

  /** A reply for each sample of each prompt. */
  async *generate({
    prompts,
    typicalPrompts,
    streams,
    thinking,
    ...decoding
  }: GenerateRequest): AsyncGenerator<Update<Reply[]>> {
    const { tokenizer } = this;
    const { maxTokens, samples } = decoding;
    const sampleGroups = this.backend.hasOneSequence ? samples.map((number) => [number]) : [samples];
    const written: string[][] = [];
    function* repliesTo({ prompt, opening }: ReplyPrompt): Steps<Reply[]> {
      // Without the tag that the prompt opened it with, thinking that is cut off would be read as an answer.
      const textOf = ({ tokens }: Generated) => opening + tokenizer.decode(tokens);
      const generated: Generated[] = [];
      const onStep = (sofar: Generated[]) => written.push([...generated, ...sofar].map(textOf));
      for (const together of sampleGroups) {
        const some = { ...decoding, samples: together };
        generated.push(...(yield* generate(prompt, some, tokenizer.endTokens, streams ? onStep : undefined)));
      }
      return generated.map((one) => ({ ...one, text: textOf(one) }));
    }
    const updates = this.run({ prompts, typicalPrompts }, (messages) => {
      const encoded = tokenizer.encodeForReply(messages, thinking);
      const prompt = this.checked(encoded.prompt);
      return {
        prompt,
        longest: maxTokens,
        growth: maxTokens * sampleGroups[0]!.length,
        steps: repliesTo(encoded),
      };
    });
    for await (const update of updates) {
      for (const texts of written.splice(0)) yield { results: [], written: texts };
      yield update;
    }
  }

  private async *run<Value>(
    { prompts, typicalPrompts }: Prompts,
    taskFor: (messages: ChatMessage[]) => PromptTask<Value>,
  ): AsyncGenerator<Update<Value>> {
    const { contextLength } = this.backend;
    const failures: Result<Value>[] = [];
    const mayFit = (messages: ChatMessage[]) =>
      this.tokenizer.overflowOf(messages, contextLength) === undefined;
    function* tasks(): Generator<Task<Result<Value>>> {
      for (const [index, messages] of prompts.entries()) {
        if (!mayFit(messages)) {
          failures.push(farTooLong(index, contextLength));
          continue;
        }
        const { prompt, longest, steps, ...task } = taskFor(messages);
        const room = contextLength - longest;
        if (prompt.length > room) failures.push(tooLong(index, prompt.length, room));
        else yield { ...task, prompt, steps: numbered(index, steps) };
      }
    }

    const fitting = typicalPrompts
      .filter(mayFit)
      .map(taskFor)
      .filter(({ prompt, longest }) => prompt.length + longest <= contextLength)
      .map(({ prompt, states }) => (states ? prompt.slice(0, states.from + 1) : prompt));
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
