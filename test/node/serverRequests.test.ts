import { readdirSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { digest } from '../../src/node/system/digest';
import { refuse, respond, type Script } from '../support/mockServer';
import { planOf } from '../support/prompts';
import { rightly, served } from '../support/served';

const refusing =
  (...fields: string[]): Script =>
  ({ body, said }, response) => {
    const field = fields.find((name) => name in body);
    if (field) refuse(response, 400, `Unsupported parameter: '${field}'.`);
    return field ? undefined : rightly(said);
  };

describe('a refused temperature', () => {
  test.each([
    [[], /6 of 6 replies came at the server's own temperature.*default of 0\./],
    [['answer.samples=3'], /18 of 18 replies came at the server's own temperature.*default of 0\.7\./],
  ])("that is Assay's default is dropped, and every run says so (%j)", async (set, caution) => {
    const { run } = await served(refusing('temperature', 'max_tokens', 'logprobs'));
    for (const computed of [6, 0])
      expect(await run(set)).toMatchObject({
        computed,
        figures: { right: 6 },
        cautions: [expect.stringMatching(caution)],
      });
  });

  test.each(['0', '0.3'])(
    'that was written as %s stops the run, even with replies in the cache',
    async (value) => {
      const { run } = await served(refusing('temperature'));
      await run();
      await expect(run([`answer.temperature=${value}`])).rejects.toThrow(
        /does not take answer\.temperature.*remove the setting/,
      );
    },
  );
});

describe('model.request', () => {
  test("is sent with YAML's types", async () => {
    const { mock, run } = await served(() => 'good');
    await run([
      'model.request={ top_p: 0.9, user: "12", store: false, penalty: -1e-1, gone: 1, stop: [a, "true"], logit_bias: { 50: -100 } }',
      'model.request.format.labels.enum=[1, null]',
      'model.request.gone=null',
    ]);
    const { model, messages, temperature, max_tokens, logprobs, top_logprobs, ...added } =
      mock.requests[0]!.body;
    expect(added).toEqual({
      top_p: 0.9,
      user: '12',
      store: false,
      penalty: -0.1,
      stop: ['a', 'true'],
      logit_bias: { 50: -100 },
      format: { labels: { enum: [1, null] } },
    });
  });

  test('is part of the cache key, which without it is that of the first release', async () => {
    const { mock, run, store } = await served(() => 'good');
    await run();
    const decoding = { maxTokens: 256, temperature: 0, seed: 0 };
    expect(readdirSync(path.join(store.folder, 'answers'))).toEqual([
      digest({ kind: 'server', name: 'some/model', url: mock.url, decoding }),
    ]);
    const computed = [];
    for (const fields of ['{}', '{ a: 1, b: 2 }', '{ b: 2, a: 1 }', '{ a: "1", b: 2 }'])
      computed.push((await run([`model.request=${fields}`])).computed);
    expect(computed).toEqual([0, 6, 0, 6]);
  });

  test('can switch log-probabilities off', async () => {
    const { mock, run } = await served(() => 'good');
    await run(['model.request.logprobs=false']);
    expect([mock.requests[0]!.body.logprobs, mock.requests[0]!.body.top_logprobs]).toEqual([
      false,
      undefined,
    ]);
  });

  test.each(['top_k', 'seed', 'logprobs', 'top_logprobs', 'reasoning_effort'])(
    'stops the run if the server refuses its %s',
    async (field) => {
      const { mock, run } = await served(refusing(field));
      await expect(run([`model.request.${field}=1`])).rejects.toThrow(
        `does not take model.request.${field}.`,
      );
      expect(mock.requests.every(({ body }) => body[field] === 1)).toBe(true);
    },
  );

  test.each<[string[], RegExp]>([
    [['model.request.messages=[]'], /model\.request\.messages cannot be set here/],
    [['model.request.model=other'], /Use model\.id/],
    [['model.request.temperature=1'], /Use answer\.temperature/],
    [['model.request.max_completion_tokens=1'], /Use answer\.maxTokens/],
    [['model.request.n=2'], /Use answer\.samples/],
    [['model.request.stream=true'], /cannot be set here/],
    [['model.request.api_key=x'], /ASSAY_API_KEY/],
    [['model.request.a=[.inf]'], /cannot be sent exactly/],
    [['model.request=low'], /must map fields to values/],
    [['model.request.seed=1', 'answer.samples=3'], /Use answer\.seed/],
    [['model.url=null', 'model.request.a=1'], /not a setting of a local model/],
  ])('refuses %j', async (set, message) => {
    await expect(planOf({ set: ['model.url=http://localhost/v1', ...set] })).rejects.toThrow(message);
  });
});

describe('answer.thinking', () => {
  const switchesIn = ({ body }: { body: Record<string, unknown> }) => [
    body.reasoning_effort,
    body.chat_template_kwargs,
  ];

  test('sends both kinds of switch, and none if it is not set', async () => {
    const { mock, run } = await served(() => 'good');
    const sent = [];
    for (const value of ['null', 'false', 'true']) {
      await run([`answer.thinking=${value}`]);
      sent.push(switchesIn(mock.requests[0]!));
    }
    await run([
      'answer.thinking=true',
      'model.request={ reasoning_effort: low, chat_template_kwargs: { a: 1 } }',
    ]);
    expect([...sent, switchesIn(mock.requests[0]!)]).toEqual([
      [undefined, undefined],
      ['none', { enable_thinking: false, thinking: false }],
      ['medium', { enable_thinking: true, thinking: true }],
      ['low', { enable_thinking: true, thinking: true, a: 1 }],
    ]);
  });

  test.each(['reasoning_effort', 'chat_template_kwargs'])('does without a refused %s', async (field) => {
    const { mock, run } = await served(refusing(field));
    expect((await run(['answer.thinking=false'])).figures.right).toBe(6);
    expect(switchesIn(mock.requests.at(-1)!).filter(Boolean)).toHaveLength(1);
  });

  test.each<[string, Script]>([
    ['refuses both', refusing('reasoning_effort', 'chat_template_kwargs')],
    [
      'says that the model cannot think',
      ({ body }, response) =>
        body.reasoning_effort ? refuse(response, 400, '"m" does not support thinking') : 'good',
    ],
  ])('stops the run if the server %s', async (_, script) => {
    const { run } = await served(script);
    await expect(run(['answer.thinking=true'])).rejects.toThrow(/does not take answer\.thinking/);
  });

  const usage = {
    prompt_tokens: 9,
    completion_tokens: 70,
    completion_tokens_details: { reasoning_tokens: 64 },
  };
  test.each<[string, Script]>([
    ['apart', () => ({ message: { content: 'good', reasoning: 'Hm.' } })],
    ['in tags', () => '<think>Hm.</think>good'],
    ['after a tag of the template', () => 'Hm.</think>good'],
    [
      'unseen',
      (_, response) => respond(response, 200, { choices: [{ message: { content: 'good' } }], usage }),
    ],
  ])('stops the run if it is false, and only then, when the model thinks %s', async (_, script) => {
    const { run } = await served(script);
    await expect(run(['answer.thinking=false'])).rejects.toThrow(/still thinks/);
    expect((await run(['answer.thinking=true'])).cautions).toEqual([]);
  });

  test('takes empty tags for no thinking, and says so if it is true', async () => {
    const { run } = await served(({ said }) => `<think>\n\n</think>\n${rightly(said)}`);
    expect(await run(['answer.thinking=false'])).toMatchObject({ figures: { right: 6 }, cautions: [] });
    expect((await run(['answer.thinking=true'])).cautions).toEqual([
      expect.stringContaining('no reply shows any thinking'),
    ]);
  });
});

describe('model.service: azure', () => {
  const deployment = '/openai/deployments/mini/chat/completions?api-version=';
  test.each([
    ['', `${deployment}2024-10-21`],
    ['/openai/', `${deployment}2024-10-21`],
    ['/?api-version=2025-04-01-preview', `${deployment}2025-04-01-preview`],
    [`${deployment}2025-01-01-preview`, `${deployment}2025-01-01-preview`],
    ['/gateway/openai/deployments/mini', `/gateway${deployment}2024-10-21`],
    ['/openai/v1/', '/openai/v1/chat/completions'],
  ])('asks the address that ends in %j at %j', async (ending, asked) => {
    const { mock, run } = await served(() => 'good');
    await run(['model.service=azure', 'model.id=mini', `model.url=${mock.origin}${ending}`]);
    expect(mock.requests[0]!.path).toBe(asked);
  });

  test.each<[string[], RegExp]>([
    [['model.url=http://localhost/?api-version=1'], /Add model\.service: azure/],
    [['model.service=azure', 'model.url=http://localhost/?api-version=1&api-key=x'], /must not hold/],
    [
      ['model.service=azure', 'model.url=http://localhost/openai/deployments/other'],
      /names the deployment "other"/,
    ],
  ])('refuses %j', async (set, message) => {
    await expect(planOf({ set })).rejects.toThrow(message);
  });
});
