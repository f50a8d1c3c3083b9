import { groupBy } from '../counting';
import { RunError } from '../diagnostics';
import type { Answer, Generation, Reply } from '../results/run';
import type { Message } from '../template/messages';
import { loadingOnce, type AskOptions, type Costs } from './asker';
import type { AnswerCache, TextModel, Services } from './ports';

export interface Sampled {
  /** Of the prompt. */
  index: number;
  answer: Extract<Answer, { kind: 'replies' | 'failed' }>;
  cached: boolean;
}

export type Sampler = (prompts: Message[][]) => AsyncGenerator<Sampled[]>;

/** Gets all samples of each prompt. Each is cached by itself, so more samples, or a failed one, cost only their own. */
export async function samplerFor(
  model: TextModel,
  { decoding, samples }: Generation,
  context: { sample: Message[][]; services: Services; costs: Costs; work: AskOptions },
): Promise<Sampler> {
  const { sample, services, costs, work } = context;
  const cache = await services.openCache(model.identity, { decoding });
  const load = loadingOnce(model, costs, work);
  const numbers = Array.from({ length: samples }, (_, number) => number);

  return async function* (prompts) {
    const distinct = [
      ...groupBy([...prompts.keys()], (index) => JSON.stringify(prompts[index])).values(),
    ].map((indices) => {
      const messages = prompts[indices[0]!]!;
      const replies = numbers.map((number) => {
        const answer = work.useCache ? cache.get(messages, number) : undefined;
        const reply = answer?.kind === 'replies' ? answer.replies[0] : undefined;
        return reply && (model.canReuse?.(reply) ?? true) ? reply : undefined;
      });
      const missing = numbers.filter((number) => !replies[number]);
      return {
        indices,
        messages,
        replies,
        missing,
        awaited: missing.length,
        failure: undefined as string | undefined,
      };
    });
    const resultsOf = ({ indices, replies, missing, failure }: (typeof distinct)[number]) =>
      indices.map((index): Sampled => ({
        index,
        answer:
          failure === undefined
            ? { kind: 'replies', replies: replies as Reply[] }
            : { kind: 'failed', reason: failure },
        cached: missing.length === 0,
      }));
    yield distinct.filter(({ awaited }) => awaited === 0).flatMap(resultsOf);
    const asked = distinct.filter(({ awaited }) => awaited > 0);
    if (asked.length === 0) return;

    await load();
    const request = {
      prompts: asked.map(({ messages, missing }) => ({ messages, samples: missing })),
      sample,
      decoding,
    };
    for await (const results of model.generate(request, work)) {
      const given = results.filter((result) => 'reply' in result);
      cache.put(
        results.flatMap((result): Parameters<AnswerCache['put']>[0] => {
          const key = { messages: asked[result.index]!.messages, number: result.number };
          if ('reply' in result) return [{ ...key, answer: { kind: 'replies', replies: [result.reply] } }];
          // A row that fails when asked afresh must not get its older reply back in the next run.
          const hasOlderReply = cache.get(key.messages, key.number)?.kind === 'replies';
          return hasOlderReply ? [{ ...key, answer: { kind: 'failed', reason: result.failure } }] : [];
        }),
      );
      for (const { reply } of given) if (model.identity.kind === 'server') addUsage(costs, reply);
      yield results.flatMap((result) => {
        const prompt = asked[result.index]!;
        if ('reply' in result) prompt.replies[result.number] = result.reply;
        else prompt.failure ??= result.failure;
        return --prompt.awaited === 0 ? resultsOf(prompt) : [];
      });
    }
    if (asked.some(({ awaited }) => awaited > 0))
      throw new RunError('The model left rows unanswered. Evaluate again to continue.');
  };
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
