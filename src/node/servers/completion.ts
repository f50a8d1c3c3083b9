import * as z from 'zod';
import type { Reply } from '../../core/models/answer';
import { isFilteredFinish } from './contentFilter';

const token = z.object({
  token: z.string(),
  top_logprobs: z.array(z.object({ token: z.string(), logprob: z.number() })),
});
const text = z.string().nullish();
// Some servers give a call's arguments as an object, in place of its JSON.
const call = z
  .object({ arguments: z.union([z.string(), z.looseObject({}).transform((given) => JSON.stringify(given))]) })
  .optional()
  .catch(undefined);

const completionSchema = z.object({
  model: text.catch(undefined),
  choices: z.tuple(
    [
      z.object({
        message: z
          .object({
            content: z.union([text, z.array(z.object({ text: z.string().optional() }))]).optional(),
            refusal: text.catch(undefined),
            reasoning: text.catch(undefined),
            reasoning_content: text.catch(undefined),
            tool_calls: z.array(z.object({ function: call })).catch([]),
            function_call: call,
          })
          .nullish(),
        finish_reason: text,
        logprobs: z
          .object({ content: z.array(token) })
          .optional()
          .catch(undefined),
      }),
    ],
    z.unknown(),
  ),
  usage: z
    .object({
      prompt_tokens: z.int(),
      completion_tokens: z.int(),
      completion_tokens_details: z.object({ reasoning_tokens: z.int() }).optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
});

// An answer stands at the start of a reply or at its end, so only those tokens' alternatives are stored.
const keptTokens = { first: 8, last: 12 };

/** Undefined if the body is not a chat completion. */
export function replyIn(body: unknown): Reply | undefined {
  const { data } = completionSchema.safeParse(body);
  if (!data || data.choices[0].finish_reason === 'error') return undefined;
  const [{ message, finish_reason, logprobs }] = data.choices;
  const isFiltered = isFilteredFinish(finish_reason);
  if (!message) return isFiltered ? { text: '', isCutOff: false, isRefusal: true } : undefined;
  const { content, tool_calls, function_call } = message;
  const prose = (Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content) ?? '';
  const calls = tool_calls.length ? tool_calls.map((one) => one.function) : [function_call];
  const written = [prose, ...calls.map((one) => one?.arguments)].filter(Boolean).join('\n');
  const refusal = written ? '' : (message.refusal ?? '');
  const said = written + refusal;
  const { usage } = data;
  return {
    text: said,
    isCutOff: /length|max_?(?:output_)?tokens|token_limit|abort|insufficient|time_?out/i.test(
      finish_reason ?? '',
    ),
    isRefusal: refusal !== '' || isFiltered || undefined,
    thinking: message.reasoning_content || message.reasoning || undefined,
    reportedModel: data.model,
    tokens: usage && {
      prompt: usage.prompt_tokens,
      reply: usage.completion_tokens,
      thinking: usage.completion_tokens_details?.reasoning_tokens || undefined,
    },
    choices: logprobs && choicesIn(said, logprobs.content),
  };
}

/** The tokens may also spell thinking and an end mark. Undefined if they do not spell the text at all. */
function choicesIn(said: string, tokens: z.infer<typeof token>[]): Reply['choices'] {
  const shift = tokens
    .map((one) => one.token)
    .join('')
    .lastIndexOf(said);
  if (said === '' || shift < 0) return undefined;
  let end = -shift;
  const placed = tokens
    .map((one) => ({
      start: Math.max(0, end),
      end: (end += one.token.length),
      top: one.top_logprobs.map((other): [string, number] => [other.token, other.logprob]),
    }))
    .filter((one) => one.end > 0 && one.start < said.length);
  return placed.filter((_, i) => i < keptTokens.first || i >= placed.length - keptTokens.last);
}
