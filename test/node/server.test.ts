import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { refuse, type Script } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { dataOf, rightly, served } from '../support/served';

test('replies are read, tokens are recorded, and a second run asks nothing', async () => {
  const { mock, run } = await served(({ said }) => `**${rightly(said)}**`);
  const first = await run();
  expect([first.figures.accuracy, first.run.ending!.usage]).toEqual([
    1,
    { requests: 6, promptTokens: 60, replyTokens: 12 },
  ]);
  expect(mock.requests[0]!.body).toMatchObject({ model: 'some/model', temperature: 0, max_tokens: 256 });
  expect([
    (await run(['answer.seed=3', 'labels=[good, bad]', 'model.concurrency=1'])).computed,
    mock.requests.length,
  ]).toEqual([0, 0]);
  expect([(await run(['answer.maxTokens=9'])).computed, (await run(['model.id=other'])).computed]).toEqual([
    6, 6,
  ]);
});

test('changing pattern or unparsed asks only for an empty reply again, and a cut one says so', async () => {
  const { mock, run } = await served(({ said }) => {
    if (said.endsWith('0')) return { message: { content: null }, finish_reason: 'length' };
    return `<think>=> good</think> Either => good or\n=> ${rightly(said)}`;
  });
  const plain = await run();
  expect([plain.figures.right, plain.figures.unparsed, plain.cautions[0]]).toEqual([
    0,
    6,
    'answer.maxTokens cut off 1 of 6 replies.',
  ]);
  expect((await run(['answer.pattern="(?i)^EITHER|=> (?P<it>\\\\w+)"'])).figures.right).toBe(5);
  const { figures } = await run(['answer={ pattern: "=> (.*)", unparsed: bad }']);
  expect([figures.right, figures.unparsed, figures.confusion, mock.requests.length]).toEqual([
    6,
    1,
    [
      [3, 0, 0],
      [0, 3, 0],
    ],
    1,
  ]);
});

test('a refusal is no answer, whatever it mentions', async () => {
  const { run } = await served(() => ({ message: { content: null, refusal: 'That is bad content.' } }));
  const { figures, cautions } = await run();
  expect([figures.unparsed, cautions[0]]).toEqual([6, expect.stringContaining('refused or filtered 6 of 6')]);
});

test("a pattern takes Python's anchors", async () => {
  const { run } = await served(({ said }) => `bad good\n${rightly(said)}`);
  expect((await run([String.raw`answer.pattern='(?m)(\w+)\Z'`])).figures.right).toBe(6);
});

test('a runaway pattern is stopped, and its replies are kept', async () => {
  const { mock, run } = await served(() => `${'a'.repeat(60)}! good`, { data: dataOf(2) });
  await expect(run(['answer.pattern=^(a+)+$', 'model.concurrency=2'])).rejects.toThrow(
    /answer\.pattern takes too long/,
  );
  const asked = mock.requests.length;
  await run();
  expect([asked, mock.requests.length < 2]).toEqual([2, true]);
});

test('samples have seeds of their own, and more of them cost only the new ones', async () => {
  const { mock, run } = await served(({ body }) => (Number(body.seed) % 2 ? 'good' : 'bad'), {
    data: dataOf(2),
  });
  const seeds = () => new Set(mock.requests.map(({ body }) => body.seed));
  await run(['answer.samples=3']);
  const first = seeds();
  expect([first.size, mock.requests[0]!.body.temperature]).toEqual([3, 0.7]);
  const { judged } = await run(['answer.samples=5']);
  expect([mock.requests.length, new Set([...first, ...seeds()]).size]).toEqual([4, 5]);
  expect(judged[0]!.agreement).toBeOneOf([0.6, 0.8, 1]);
});

describe('a list', () => {
  const prompt = promptText(
    'data: data.csv\nanswer: { rowsPerRequest: 3 }',
    'user:\n{% for r in rows %}{{ r.text }};{% endfor %}',
  );
  const listing =
    (change: (labels: string[]) => string[]): Script =>
    ({ said }) => {
      const labels = said.split(';').slice(0, -1).map(rightly);
      return JSON.stringify(labels.length > 1 && said.includes('nice 1;') ? change(labels) : labels);
    };

  test('gives each row its own item', async () => {
    const { mock, run } = await served(
      listing((labels) => labels),
      { prompt, data: dataOf(7) },
    );
    expect([(await run()).figures.right, mock.requests.length]).toEqual([7, 3]);
  });

  test.each<[string, (labels: string[]) => string[]]>([
    ['too short', (labels) => labels.slice(1)],
    ['too long', (labels) => ['bad', ...labels]],
    ['holding no label', ([, second, third]) => [third!, second!, 'great']],
  ])('that is %s is asked again row by row, once', async (_, change) => {
    const { mock, run } = await served(listing(change), { prompt });
    const { figures, cautions } = await run();
    expect([figures.right, mock.requests.length, cautions]).toEqual([
      6,
      5,
      [expect.stringContaining('3 rows')],
    ]);
    expect([(await run()).computed, mock.requests.length]).toEqual([0, 0]);
  });
});

describe('a server that is', () => {
  test('slow gets only so many requests at a time', async () => {
    let [open, most] = [0, 0];
    const { run } = await served(async () => {
      most = Math.max(most, ++open);
      while (most < 3) await setTimeout(5);
      await setTimeout(30);
      open--;
      return 'good';
    });
    await run(['model.concurrency=3']);
    expect(most).toBe(3);
  });

  test('paced gets them no sooner than allowed', async () => {
    const { mock, run } = await served(() => 'good');
    const start = performance.now();
    await run(['model.requestsPerMinute=600']);
    expect(mock.requests.at(-1)!.time - start).toBeGreaterThanOrEqual(500);
  });

  test('busy is left alone for as long as it asks', async () => {
    const { mock, run } = await served((_, response) =>
      mock.requests.length === 1 ? refuse(response, 429, 'Busy', { 'retry-after': '1.5' }) : 'good',
    );
    expect((await run(['model.concurrency=1'])).figures).toMatchObject({ rows: 6, failed: 0 });
    expect(mock.requests[1]!.time - mock.requests[0]!.time).toBeGreaterThanOrEqual(1500);
  });

  test('busy for hours stops the run', async () => {
    const { run } = await served((_, response) =>
      refuse(response, 429, 'Daily limit', { 'retry-after': '7200' }),
    );
    await expect(run()).rejects.toThrow(/asks for a pause of 2\.0 h.*Daily limit/);
  });

  test('down stops the run, and keeps what was finished', async () => {
    const { mock, run, store } = await served(() => {
      if (mock.requests.length < 4) return 'good';
      mock.close();
      return undefined;
    });
    await expect(run(['model.concurrency=1'])).rejects.toThrow(/cannot be reached \(.*ECONNREFUSED/);
    expect((await store.list()).runs[0]!.ending).toMatchObject({
      status: 'failed',
      headline: { rows: 3, failed: 0 },
    });
  });

  test.each<[string, Script, RegExp]>([
    ['refusing the key', (_, response) => refuse(response, 401), /HTTP 401.*needs a key.*ASSAY_API_KEY/],
    ['forbidding everything', (_, response) => refuse(response, 403), /HTTP 403.*needs a key/],
    ['without the model', (_, response) => refuse(response, 404), /ends in \/v1.*"some\/model"/],
    [
      'failing on everything',
      (_, response) => refuse(response, 500, 'Out of memory'),
      /fails on every request.*Out of memory/,
    ],
    [
      'refusing everything',
      (_, response) => refuse(response, 400, 'No temperature'),
      /fails on every request.*No temperature/,
    ],
    ['a web page', (_, response) => void response.end('<html>'), /not a chat completion/],
  ])('%s stops the run after a few requests', async (_, script, message) => {
    const { mock, run } = await served(script, { data: dataOf(200) });
    await expect(run()).rejects.toThrow(message);
    expect(mock.requests.length).toBeLessThan(20);
  });

  test('without some parameters is asked without them', async () => {
    const { mock, run } = await served(({ body }, response) => {
      const parameter = ['logprobs', 'max_tokens'].find((name) => name in body);
      if (parameter) refuse(response, 400, `Unsupported parameter: '${parameter}'`);
      return parameter ? undefined : 'good';
    });
    expect((await run()).figures).toMatchObject({ rows: 6, failed: 0 });
    expect(mock.requests.at(-1)!.body.max_completion_tokens).toBe(256);
  });

  test('silent does not delay a cancel', async () => {
    const controller = new AbortController();
    const { run } = await served(() => {
      controller.abort();
      return undefined;
    });
    await expect(run([], { signal: controller.signal })).rejects.toThrow(/abort/i);
  });
});

const json = { 'content-type': 'application/json' };

test.each<[string, Script, RegExp]>([
  ['an error', (_, response) => refuse(response, 500, 'Oops'), /HTTP 500 Oops/],
  ['a ban', (_, response) => refuse(response, 403, 'Flagged'), /HTTP 403 Flagged\.$/],
  ['a refusal', (_, response) => refuse(response, 400, 'Too long'), /HTTP 400 Too long/],
  [
    'malformed JSON',
    (_, response) => void response.writeHead(200, json).end('{"choices": ['),
    /not valid JSON/,
  ],
  [
    'no choice',
    (_, response) => void response.writeHead(200, json).end('{"choices": []}'),
    /not a chat completion/,
  ],
  [
    'an empty body',
    (_, response) => void response.writeHead(200, { ...json, 'content-length': 0 }).end(),
    /not a chat completion/,
  ],
  ['a dropped connection', (_, response) => void response.destroy(), /broke off/],
  ['a stalled body', (_, response) => void response.writeHead(200, json).write('{'), /no reply in 1 s/],
])('a row that keeps getting %s fails alone, and is tried again next run', async (_, fault, reason) => {
  let isMended = false;
  const { mock, run } = await served((request, response) =>
    request.said === 'nice 3' && !isMended ? fault(request, response) : rightly(request.said),
  );
  const { figures, cautions } = await run(['model.timeout=1']);
  expect([figures.rows, figures.failed, cautions[0]]).toEqual([6, 1, expect.stringMatching(reason)]);
  isMended = true;
  expect([(await run()).figures.right, mock.requests.length]).toEqual([6, 1]);
});

test('label probabilities are taken where the server gives them', async () => {
  const top = [
    { token: ' good', logprob: Math.log(0.6) },
    { token: ' bad', logprob: Math.log(0.2) },
  ];
  const content = [
    { token: 'So', top_logprobs: [] },
    { token: ' good', top_logprobs: top },
    { token: '<|end|>', top_logprobs: [] },
  ];
  const { run } = await served(() => ({ message: { content: 'So good' }, logprobs: { content } }));
  await run();
  const { judged, computed } = await run();
  expect([computed, judged[0]!.confidence, judged[0]!.labelMass]).toEqual([
    0,
    expect.closeTo(0.75, 9),
    expect.closeTo(0.8, 9),
  ]);
});
