import { describe, expect, test } from 'vitest';
import { longestReply } from '../../src/core/replies/limits';
import { faultOf } from '../../src/node/servers/faults';
import { refuse, respond, type Script } from '../support/mockServer';
import { dataOf, rightly, served } from '../support/served';

const onOneRow =
  (script: Script): Script =>
  (request, response) =>
    request.said === 'nice 3' ? script(request, response) : rightly(request.said);

describe.each(['logprobs', 'seed', 'max_tokens'])('a refused %s is dropped', (field) => {
  const text = `Unknown name "${field}": Cannot find field.`;
  test.each<[string, number, unknown]>([
    ['a list', 400, [{ error: { code: 400, message: text, status: 'INVALID_ARGUMENT' } }]],
    ['a text under error', 422, { error: text, error_type: 'validation' }],
    ['a detail', 400, { detail: text }],
    ['a list of details', 422, { detail: [{ loc: ['body', field], msg: 'Extra inputs are not permitted' }] }],
    ['a message', 400, { object: 'error', message: text }],
    ['details in a message', 422, { message: { detail: [{ loc: ['body', field], msg: 'Not allowed' }] } }],
    ['a param', 400, { error: { message: 'Unsupported parameter', param: field } }],
    ['a list of errors', 400, { errors: [{ message: text }] }],
    ["a provider's own error", 400, { error: { message: 'Provider error', metadata: { raw: text } } }],
    ['an unknown shape', 400, { problem: text }],
    ['plain text', 400, text],
    ['a 403', 403, { error: { message: text } }],
    ['a 200', 200, { error: { code: 400, message: text } }],
  ])('when the error is %s', async (_, status, error) => {
    const { mock, run } = await served(({ body, said }, response) =>
      field in body ? respond(response, status, error) : rightly(said),
    );
    expect((await run(['answer.temperature=0.5'])).figures.right).toBe(6);
    const sent = ['logprobs', 'seed', 'max_tokens'].filter((name) => name in mock.requests.at(-1)!.body);
    expect(sent).toHaveLength(2);
  });
});

describe('an error that only quotes', () => {
  const words = 'seed logprobs temperature: unsupported max_tokens so use max_completion_tokens';
  const data = `text,label\n${words},good\n${dataOf(4).replace('text,label\n', '')}`;
  test.each<[string, Script]>([
    ['the row', ({ said }, response) => refuse(response, 400, `Cannot take "${said}"`)],
    ['the whole request', ({ body }, response) => refuse(response, 400, `Bad: ${JSON.stringify(body)}`)],
  ])('%s drops no field', async (_, fault) => {
    const { mock, run } = await served(
      (request, response) => (request.said === words ? fault(request, response) : rightly(request.said)),
      { data },
    );
    const { figures } = await run(['answer.temperature=0.5', 'model.concurrency=1']);
    expect([figures.right, figures.failed]).toEqual([4, 1]);
    for (const { body } of mock.requests)
      expect(Object.keys(body)).toEqual(
        expect.arrayContaining(['seed', 'logprobs', 'temperature', 'max_tokens']),
      );
  });

  test("a filter's phrase is no filter", async () => {
    const { run } = await served(
      ({ said }, response) => (said.includes('policy') ? refuse(response, 400, `Too long: ${said}`) : 'good'),
      { data: `${dataOf(2)}our content management policy,good\n` },
    );
    expect((await run()).figures).toMatchObject({ failed: 1, unparsed: 0 });
  });
});

test('a limit on tokens that is too large is not sent under the other name', async () => {
  const { run } = await served(({ body }, response) =>
    'max_tokens' in body ? refuse(response, 400, 'max_tokens is too large: 256') : 'good',
  );
  await expect(run()).rejects.toThrow(/fails on every request.*too large/);
});

describe('a content filter', () => {
  test.each<[string, number, unknown]>([
    ['its code', 400, { error: { code: 'content_filter', param: 'prompt', message: 'Filtered' } }],
    ["Azure's inner error", 400, { error: { innererror: { code: 'ResponsibleAIPolicyViolation' } } }],
    [
      "OpenAI's flag",
      400,
      {
        error: {
          code: 'invalid_prompt',
          message: 'Your prompt was flagged as potentially violating our policy',
        },
      },
    ],
    ["OpenRouter's flag", 403, { error: { code: 403, metadata: { reasons: ['hate'], flagged_input: 'x' } } }],
    ["Alibaba's code", 400, { error: { code: 'data_inspection_failed' } }],
    ["DeepSeek's message", 400, { error: { message: 'Content Exists Risk' } }],
    ["xAI's message", 403, { code: 'No permission', error: 'Content violates usage guidelines.' }],
    ['an error in a 200', 200, { error: { code: 'content_filter' } }],
    ['a choice with no message', 200, { choices: [{ finish_reason: 'content_filter: PROHIBITED_CONTENT' }] }],
    ['a message with no content', 200, { choices: [{ message: {}, finish_reason: 'content_filter' }] }],
  ])('known by %s leaves its row unparsed', async (_, status, body) => {
    const { mock, run } = await served(onOneRow((_, response) => respond(response, status, body)));
    const { figures, cautions } = await run();
    expect(figures).toMatchObject({ rows: 6, right: 5, unparsed: 1, failed: 0 });
    expect([cautions, mock.requests.length]).toEqual([[expect.stringContaining('filtered 1 of 6')], 6]);
  });
});

describe('an error inside a 200', () => {
  test.each<[string, unknown]>([
    ['alone', { error: { message: 'Overloaded', code: 400 } }],
    ['in a list', [{ error: { message: 'Overloaded', status: 'INVALID_ARGUMENT' } }]],
    ['beside half a reply', { error: 'Overloaded', choices: [{ message: { content: 'good' } }] }],
    [
      'in the choice',
      { choices: [{ message: { content: 'good' }, error: { code: 400, message: 'Overloaded' } }] },
    ],
  ])('%s fails its row, in the words of the server', async (_, body) => {
    const { run } = await served(onOneRow((_, response) => respond(response, 200, body)));
    const { figures, cautions } = await run();
    expect([figures.failed, cautions[0]]).toEqual([
      1,
      expect.stringMatching(/200 with an error: Overloaded/),
    ]);
  });

  test('is treated as the status that it names', async () => {
    const { mock, run } = await served(({ said }, response) =>
      mock.requests.length === 1 ? respond(response, 200, { error: { code: 429 } }) : rightly(said),
    );
    expect((await run()).figures.right).toBe(6);
    const poor = await served((_, response) =>
      respond(response, 200, { error: { code: 402, message: 'Pay' } }),
    );
    await expect(poor.run()).rejects.toThrow(/no credit left/);
  });

  test('that is null is none', async () => {
    const { run } = await served(({ said }, response) =>
      respond(response, 200, {
        error: null,
        choices: [{ message: { content: rightly(said) }, error: null }],
      }),
    );
    expect((await run()).figures.right).toBe(6);
  });
});

test.each([
  [{ 'retry-after-ms': '1250.5' }, 1250.5],
  [{ 'retry-after-ms': '20', 'retry-after': '1' }, 20],
  [{ 'x-ms-retry-after-ms': '30' }, 30],
  [{ 'retry-after-ms': 'soon', 'retry-after': '2' }, 2000],
  [{}, undefined],
])('the headers %j ask for a wait of %j ms', (headers, wait) => {
  const server = { kind: 'server', id: 'm', url: 'http://localhost/v1', concurrency: 1, timeout: 1 } as const;
  const response = { status: 429, headers, codes: [], said: '' };
  expect(faultOf(response, { ...server, isTemperatureGiven: false }, false)).toMatchObject({
    kind: 'busy',
    wait,
  });
});

test('retry-after-ms reaches the run', async () => {
  const { run } = await served((_, response) =>
    refuse(response, 429, 'Busy', { 'retry-after-ms': '7200000' }),
  );
  await expect(run()).rejects.toThrow(/asks for a pause of 2\.0 h/);
});

describe('a reply', () => {
  test.each([
    [longestReply, 0],
    [longestReply + 1, 1],
  ])('of %i characters fails %i rows', async (length, failed) => {
    const { run } = await served(onOneRow(() => 'good'.padEnd(length)));
    const { figures, cautions } = await run();
    expect([figures.failed, cautions.filter((one) => one.includes('1,000,000 characters')).length]).toEqual([
      failed,
      failed,
    ]);
  });

  test.each([200, 400])('without end, and with the status %i, is not read to its end', async (status) => {
    const { run } = await served(
      onOneRow((_, response) => {
        const write = () => response.write('x'.repeat(1_000_000));
        response.writeHead(status).on('drain', write);
        write();
        return undefined;
      }),
    );
    const { figures, cautions } = await run();
    expect([figures.right, figures.failed, cautions[0]]).toEqual([
      5,
      1,
      expect.stringMatching(/too long.*stopped reading/),
    ]);
  });
});
