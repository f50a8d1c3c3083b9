import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { repliesOf } from '../../src/core/models/answer';
import { replyIn } from '../../src/node/servers/completion';
import { completionInStream } from '../../src/node/servers/stream';
import { rightly, served } from '../support/served';

test.each<[string, (json: string) => object]>([
  ['tool_calls', (json) => ({ content: null, tool_calls: [{ function: { name: 'f', arguments: json } }] })],
  ['function_call', (json) => ({ content: null, function_call: { name: 'f', arguments: json } })],
  [
    'an object',
    (json) => ({ content: '', tool_calls: [{ function: { arguments: JSON.parse(json) as object } }] }),
  ],
])("a call's arguments, as %s, are the reply", async (_, messageOf) => {
  const { run } = await served(({ said }) => ({
    message: messageOf(`{"label":"${rightly(said)}"}`),
    finish_reason: 'tool_calls',
  }));
  const { figures, cautions, run: stored } = await run();
  expect([figures.right, cautions]).toEqual([6, []]);
  expect(repliesOf(stored.rows[0]!.answer)[0]!.text).toMatch(/^\{"label":"\w+"\}$/);
});

test.each<[object, string, RegExp]>([
  [
    { content: null, reasoning_content: 'good' },
    'stop',
    /6 of 6 replies had only thinking.*answer\.thinking/,
  ],
  [
    { content: '', reasoning: 'good' },
    'length',
    /6 of 6 replies ran out of tokens while thinking.*Raise answer\.maxTokens/,
  ],
  [{ content: null, tool_calls: null }, 'stop', /6 of 6 replies came back empty/],
])(
  'the message %j, which ends with %s, is unparsed, and the run says why',
  async (message, finish_reason, cause) => {
    const { run } = await served(() => ({ message, finish_reason }));
    const { figures, cautions } = await run();
    expect([figures.unparsed, cautions.join()]).toEqual([6, expect.stringMatching(cause)]);
  },
);

test.each(['length', 'model_length', 'MAX_TOKENS', 'abort'])(
  'a reply that ends with %s was cut off',
  async (finish_reason) => {
    const { run } = await served(() => ({ message: { content: 'This is good' }, finish_reason }));
    expect((await run()).figures.unparsed).toBe(6);
  },
);

const streamOf = (...events: object[]) =>
  Readable.from(
    events
      .map((event) => `data: ${JSON.stringify(event)}\n\n`)
      .join('')
      .match(/[^]{1,7}/g)!,
  );
const delta = (given: object, more = {}) => ({ choices: [{ delta: given, ...more }] });

test('a stream gives the reply that a plain request would', async () => {
  const call = (piece: string) => delta({ tool_calls: [{ index: 0, function: { arguments: piece } }] });
  const events = [
    delta({ reasoning_content: 'Hm' }),
    delta({ reasoning_content: 'm.' }),
    call('{"label":'),
    call('"good"}'),
    delta({}, { finish_reason: 'tool_calls' }),
    { choices: [], usage: { prompt_tokens: 7, completion_tokens: 3 } },
  ];
  expect(replyIn(await completionInStream(streamOf(...events), () => undefined))).toEqual({
    text: '{"label":"good"}',
    thinking: 'Hmm.',
    isCutOff: false,
    tokens: { prompt: 7, reply: 3 },
  });
});

test.each([
  [[delta({ content: 'good' })], /ended early/],
  [[delta({ content: 'good' }, { finish_reason: 'stop' }), { error: { message: 'Oops' } }], /holds an error/],
])('the stream %j is no reply', async (events, message) => {
  await expect(completionInStream(streamOf(...events), () => undefined)).rejects.toThrow(message);
});
