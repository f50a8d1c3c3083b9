import * as z from 'zod';
import type { Reply } from '../../core/results/run';

const token = z.object({
  token: z.string(),
  top_logprobs: z.array(z.object({ token: z.string(), logprob: z.number() })),
});
const text = z.string().nullish();

const completionSchema = z.object({
  choices: z.tuple(
    [
      z.object({
        message: z.object({
          content: z.union([text, z.array(z.object({ text: z.string().optional() }))]),
          refusal: text.catch(undefined),
          reasoning: text.catch(undefined),
          reasoning_content: text.catch(undefined),
        }),
        finish_reason: text,
        logprobs: z
          .object({ content: z.array(token) })
          .optional()
          .catch(undefined),
      }),
    ],
    z.unknown(),
  ),
  usage: z.object({ prompt_tokens: z.int(), completion_tokens: z.int() }).optional().catch(undefined),
});

// An answer stands at the start of a reply or at its end, so only those tokens' alternatives are stored.
const keptTokens = { first: 8, last: 12 };

/** Undefined if the body is not a chat completion. */
export function replyIn(body: unknown): Reply | undefined {
  const { data } = completionSchema.safeParse(body);
  if (!data || data.choices[0].finish_reason === 'error') return undefined;
  const [{ message, finish_reason, logprobs }] = data.choices;
  const { content } = message;
  const written = (Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content) ?? '';
  const refusal = written ? '' : (message.refusal ?? '');
  const said = written + refusal;
  return {
    text: said,
    isCutOff: finish_reason === 'length',
    isRefusal: refusal !== '' || finish_reason === 'content_filter' || undefined,
    thinking: message.reasoning_content ?? message.reasoning ?? undefined,
    tokens: data.usage && { prompt: data.usage.prompt_tokens, reply: data.usage.completion_tokens },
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
