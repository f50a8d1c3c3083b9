import { createParser } from 'eventsource-parser';
import * as z from 'zod';
import { errorInSuccess } from './errorBody';

const text = z.string().nullish();
const call = z.object({ arguments: text }).nullish();

const chunkSchema = z.object({
  choices: z.array(
    z.object({
      delta: z
        .object({
          content: text,
          refusal: text,
          reasoning: text,
          reasoning_content: text,
          tool_calls: z.array(z.object({ index: z.int().default(0), function: call })).nullish(),
          function_call: call,
        })
        .default({}),
      finish_reason: text,
      logprobs: z.object({ content: z.array(z.unknown()).nullish() }).nullish(),
    }),
  ),
  usage: z.unknown().optional(),
  system_fingerprint: text,
  model: text.catch(undefined),
});

/** Puts a streamed reply together as the body that a plain request gives. It throws if the stream is not whole. */
export async function completionInStream(
  pieces: AsyncIterable<string>,
  onText: (sofar: string) => void,
): Promise<unknown> {
  const message = { content: '', refusal: '', reasoning: '' };
  const calls = new Map<number, string>();
  const tokens: unknown[] = [];
  const last: {
    finish?: string | null;
    usage?: unknown;
    fingerprint?: string | null;
    model?: string | null;
  } = {};
  const addToCall = (index: number, part: z.infer<typeof call>) =>
    part && calls.set(index, (calls.get(index) ?? '') + (part.arguments ?? ''));

  const parser = createParser({
    onEvent({ data }) {
      if (data === '[DONE]') return;
      const event: unknown = JSON.parse(data);
      if (errorInSuccess(event)) throw new Error('The stream holds an error.');
      const { choices, usage, system_fingerprint, model } = chunkSchema.parse(event);
      last.usage = usage ?? last.usage;
      last.fingerprint ??= system_fingerprint;
      last.model ||= model;
      if (!choices[0]) return;
      const { delta, finish_reason, logprobs } = choices[0];
      last.finish ??= finish_reason;
      message.refusal += delta.refusal ?? '';
      message.reasoning += delta.reasoning_content ?? delta.reasoning ?? '';
      for (const one of delta.tool_calls ?? []) addToCall(one.index, one.function);
      addToCall(0, delta.function_call);
      tokens.push(...(logprobs?.content ?? []));
      if (delta.content) onText((message.content += delta.content));
    },
  });
  for await (const piece of pieces) parser.feed(piece);
  if (!last.finish) throw new Error('The stream ended early.');

  const tool_calls = [...calls.values()].map((written) => ({ function: { arguments: written } }));
  return {
    choices: [
      { message: { ...message, tool_calls }, finish_reason: last.finish, logprobs: { content: tokens } },
    ],
    usage: last.usage,
    model: last.model,
    system_fingerprint: last.fingerprint,
  };
}
