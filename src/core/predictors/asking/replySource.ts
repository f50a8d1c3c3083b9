import { groupBy } from '../../counting';
import type { Answer, Generation, Reply } from '../../models/answer';
import type { AnswerCache, TextModel } from '../../models/ports';
import type { Message } from '../../template/messages';
import type { AskOptions, Costs } from '../predictor';
import type { PredictorServices } from '../services';
import { loadingOnce } from './loading';
import { ReuseCheck } from './reuseCheck';
import { rowsLeftUnanswered } from './unanswered';

export interface RepliesTo {
  /** Of the prompt. */
  index: number;
  answer: Extract<Answer, { kind: 'replies' | 'failed' }>;
  cached: boolean;
}

type ReplySource = (prompts: Message[][]) => AsyncGenerator<RepliesTo[]>;

/** One prompt, however many rows share it, with the replies that it has so far. */
interface DistinctPrompt {
  indices: number[];
  messages: Message[];
  replies: (Reply | undefined)[];
}

/** Gets all samples of each prompt. Each is cached by itself, so more samples, or a failed one, cost only their own. */
export async function replySourceFor(
  model: TextModel,
  { decoding, samples }: Generation,
  context: { typicalPrompts: Message[][]; services: PredictorServices; costs: Costs; work: AskOptions },
): Promise<ReplySource> {
  const { typicalPrompts, services, costs, work } = context;
  const cache = await services.openCache(model.identity, { decoding });
  const load = loadingOnce(model, costs, work);
  const numbers = Array.from({ length: samples }, (_, number) => number);
  const check = new ReuseCheck(model, decoding, costs);
  // Replies that seem to be of a replaced model are asked for a few at first, in case a gateway still has that model.
  let doubtsAtOnce = 1;

  const cachedReply = (messages: Message[], number: number) => {
    const answer = work.useCache ? cache.get(messages, number) : undefined;
    const reply = answer?.kind === 'replies' ? answer.replies[0] : undefined;
    return reply && (model.canReuse?.(reply) ?? true) ? reply : undefined;
  };
  const missingOf = ({ messages, replies }: DistinctPrompt) =>
    numbers.filter((number) => !replies[number] || !check.isCurrent(replies[number], messages));

  /** Settles on the cached replies that will not be asked for again. */
  function reuse(prompts: DistinctPrompt[]): void {
    const renamed: Parameters<AnswerCache['put']>[0] = [];
    for (const { messages, replies } of prompts)
      replies.forEach((reply, number) => {
        if (!reply || !check.isCurrent(reply, messages)) return;
        check.noteReused(reply);
        const named = check.withAssumedModel(reply);
        if (!named) return;
        replies[number] = named;
        renamed.push({ messages, number, answer: { kind: 'replies', replies: [named] } });
      });
    cache.put(renamed);
  }

  async function* askFor(prompts: DistinctPrompt[]): AsyncGenerator<RepliesTo[]> {
    const asked = prompts.map((prompt) => {
      const missing = missingOf(prompt);
      return { ...prompt, missing, awaited: missing.length, failure: undefined as string | undefined };
    });
    await load();
    const request = {
      prompts: asked.map(({ messages, missing }) => ({ messages, samples: missing })),
      typicalPrompts,
      decoding,
    };
    for await (const results of model.generate(request, work)) {
      const given = results.filter((result) => 'reply' in result);
      cache.put(
        results.flatMap((result): Parameters<AnswerCache['put']>[0] => {
          const key = { messages: asked[result.index]!.messages, number: result.number };
          if ('reply' in result) return [{ ...key, answer: { kind: 'replies', replies: [result.reply] } }];
          // A row that fails when asked afresh must not get its older reply back in the next run.
          const hasOlderReply = cache.has(key.messages, key.number);
          return hasOlderReply ? [{ ...key, answer: { kind: 'failed', reason: result.failure } }] : [];
        }),
      );
      for (const { reply } of given) {
        check.noteNew(reply);
        if (model.reportsUsage) addUsage(costs, reply);
      }
      yield results.flatMap((result) => {
        const prompt = asked[result.index]!;
        if ('reply' in result) prompt.replies[result.number] = result.reply;
        else prompt.failure ??= result.failure;
        return --prompt.awaited === 0 ? resultsOf(prompt, false) : [];
      });
    }
    if (asked.some(({ awaited }) => awaited > 0)) throw rowsLeftUnanswered();
  }

  return async function* (prompts) {
    let open = [...groupBy([...prompts.keys()], (index) => JSON.stringify(prompts[index])).values()].map(
      (indices): DistinctPrompt => {
        const messages = prompts[indices[0]!]!;
        return { indices, messages, replies: numbers.map((number) => cachedReply(messages, number)) };
      },
    );
    const isNew = ({ replies }: DistinctPrompt) => replies.includes(undefined);
    const cached = open.flatMap(({ replies }) => replies.filter((reply) => reply !== undefined));
    // Loading asks for the consent that the check needs too.
    if (model.currentModel && open.some(isNew)) await load();
    await check.prepareFor(cached, work);

    while (open.length) {
      const groups = groupBy(open, (prompt) =>
        isNew(prompt) ? 'new' : missingOf(prompt).length ? 'doubtful' : 'ready',
      );
      const ready = groups.get('ready') ?? [];
      open = groups.get('doubtful') ?? [];
      const asked = [...(groups.get('new') ?? []), ...open.splice(0, doubtsAtOnce)];
      if (groups.has('doubtful')) doubtsAtOnce *= 3;
      reuse([...ready, ...asked]);
      yield ready.flatMap((prompt) => resultsOf(prompt, true));
      if (asked.length) yield* askFor(asked);
    }
  };
}

function resultsOf({ indices, replies, failure }: DistinctPrompt & { failure?: string }, cached: boolean) {
  const answer: RepliesTo['answer'] =
    failure === undefined
      ? { kind: 'replies', replies: replies as Reply[] }
      : { kind: 'failed', reason: failure };
  return indices.map((index): RepliesTo => ({ index, answer, cached }));
}

/** A total of tokens is unknown as soon as one reply's is. */
function addUsage(costs: Costs, { tokens }: Reply): void {
  const { requests, promptTokens, replyTokens } = costs.usage ?? {
    requests: 0,
    promptTokens: 0,
    replyTokens: 0,
  };
  const sum = (total: number | null, more: number | undefined) =>
    total === null || more === undefined ? null : total + more;
  costs.usage = {
    requests: requests + 1,
    promptTokens: sum(promptTokens, tokens?.prompt),
    replyTokens: sum(replyTokens, tokens?.reply),
  };
}
