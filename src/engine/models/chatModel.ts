import { greatest } from 'd3-array';
import { CheckpointError } from '../checkpointError';
import { fillForm, type FormField } from '../decoding/form';
import { generate, randomFor, type Decoding, type Generated } from '../decoding/generation';
import { pooled } from '../decoding/pooling';
import type { Steps, Task } from '../decoding/scheduler';
import { answerTree, scoreAnswers, scoreEndings, scoreFirstTokens, type Pruning } from '../decoding/scoring';
import { together } from '../decoding/steps';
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
  /** Every answer is scored after each of these, given that the reply goes on with it. */
  leads?: string[];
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
export type GenerateRequest = Prompts &
  Decoding & { thinking?: boolean; streams?: boolean; form?: FormField[] };

export interface Reply extends Generated {
  text: string;
  /** Set if it was held to a form. */
  probability?: number;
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
        // The states come once the bare prompt is read, which scoring after a lead never does.
        if (request.leads) yield [[]];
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
    { answers, leads, negligible, onlyLikeliest }: ScoreRequest,
    firstTokensOnly = false,
  ): PromptTask<Scores> {
    const texts = leads?.flatMap((lead) => answers.map((answer) => lead + answer)) ?? answers;
    const encoded = this.tokenizer.encodeForAnswers(messages, texts);
    const tokens = encoded.answers.map((answer) => this.checked(answer));
    const longest = Math.max(...tokens.map(({ length }) => length));
    const pruning = { negligible, onlyLikeliest };
    function* afterLeads(): Steps<Scores> {
      const ofLead = (i: number) => tokens.slice(i * answers.length, (i + 1) * answers.length);
      return (yield* together(leads!.map((_, i) => scoreEndings(ofLead(i), pruning)))).flat();
    }
    return {
      prompt: this.checked(encoded.prompt),
      longest,
      growth: longest * (leads?.length ?? 1),
      wanted: [...new Set(tokens.flat())],
      steps: leads
        ? afterLeads()
        : firstTokensOnly
          ? scoreFirstTokens(tokens)
          : scoreAnswers(answerTree(tokens), answers.length, pruning),
    };
  }

  private formTask(
    messages: ChatMessage[],
    form: FormField[],
    { maxTokens, temperature, seed, samples }: Decoding,
  ): PromptTask<Reply[]> {
    const { tokenizer } = this;
    const encode = (texts: string[]) =>
      tokenizer.encodeForAnswers(messages, texts).answers.map((tokens) => this.checked(tokens));
    const fullest = form.map(
      ({ name, choices = [], isList }) =>
        `"${name}": [${isList ? choices.join(', ') : (greatest(choices, ({ length }) => length) ?? 'null')}]`,
    );
    const { prompt, answers } = tokenizer.encodeForAnswers(messages, [`{${fullest.join(', ')}}`]);
    const longest = answers[0]!.length + (form.every(({ choices }) => choices) ? 0 : maxTokens);
    const randomAt = randomFor(prompt, seed);
    function* steps(): Steps<Reply[]> {
      const replies: Reply[] = [];
      for (const sample of samples) {
        let step = 0;
        const writer = {
          encode,
          decode: (tokens: number[]) => tokenizer.decode(tokens),
          endTokens: tokenizer.endTokens,
          temperature,
          maxTokens,
          random: () => randomAt(sample, step++),
        };
        const filled = yield* fillForm(form, writer);
        replies.push({ ...filled, tokens: encode([filled.text])[0]! });
      }
      return replies;
    }
    return { prompt: this.checked(prompt), longest, growth: longest * samples.length, steps: steps() };
  }

  /** A reply for each sample of each prompt. */
  async *generate({
    prompts,
    typicalPrompts,
    streams,
    thinking,
    form,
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
      for (const group of sampleGroups) {
        const some = { ...decoding, samples: group };
        generated.push(...(yield* generate(prompt, some, tokenizer.endTokens, streams ? onStep : undefined)));
      }
      return generated.map((one) => ({ ...one, text: textOf(one) }));
    }
    const updates = this.run({ prompts, typicalPrompts }, (messages) => {
      if (form) return this.formTask(messages, form, decoding);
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
