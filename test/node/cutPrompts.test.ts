import { describe, expect, test } from 'vitest';
import { refuse, respond, type MockRequest, type Script } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { served } from '../support/served';

type Messages = MockRequest['body']['messages'];
const tokensIn = (messages: Messages, bytesInToken = 4) =>
  messages.reduce((sum, { content }) => sum + 5 + Math.ceil(content.length / bytesInToken), 0);

/** As Ollama does: it drops the earliest turns, and then cuts tokens. */
const cuttingAt = (context: number) => (messages: Messages) => {
  let kept = messages;
  while (kept.length > 1 && tokensIn(kept) > context) kept = kept.slice(1);
  return Math.min(context, tokensIn(kept));
};

const counting =
  (counter: (messages: Messages) => number | undefined, isOllama = false): Script =>
  ({ body }, response) =>
    respond(response, 200, {
      choices: [{ message: { content: 'good' }, finish_reason: 'stop' }],
      usage: { prompt_tokens: counter(body.messages), completion_tokens: 1 },
      ...(isOllama && { system_fingerprint: 'fp_ollama' }),
    });

/** Rows of about these numbers of tokens. */
const dataOf = (sizes: number[]) =>
  `text,label\n${sizes.map((size, i) => `${`${i} `.padEnd(4 * size - 1, 'word ')}.,${i % 2 ? 'good' : 'bad'}\n`).join('')}`;

type Result = Awaited<ReturnType<Awaited<ReturnType<typeof served>>['run']>>;
const failedIn = ({ run }: Result) =>
  run.rows.flatMap(({ index, answer }) => (answer.kind === 'failed' ? index : [])).sort((a, b) => a - b);

describe.each([true, false])('a server that cuts prompts (says that it is Ollama: %s)', (isOllama) => {
  test.each<[string, number, number[]]>([
    ['come last', 2048, [20, 900, 2030, 2100, 5000]],
    ['come first', 2048, [5000, 2100, 2030, 900, 20]],
    ['are one, barely too long', 512, [515, 30, 500]],
    ['are all, and of one length', 4096, [4200, 4200, 4200]],
    ['meet an odd context', 333, [100, 320, 400, 2000]],
    ['are all, barely too long for an odd context', 333, [340, 345]],
    ['are none', 2048, [2030, 2000, 1500, 30]],
  ])('fails the rows that are too long when they %s, in every run', async (_, context, sizes) => {
    const { run } = await served(counting(cuttingAt(context), isOllama), { data: dataOf(sizes) });
    const tooLong = sizes.flatMap((size, i) => (size > context ? i : []));
    for (const concurrency of [1, 4]) {
      const result = await run([`model.concurrency=${concurrency}`]);
      expect(failedIn(result)).toEqual(tooLong);
      expect(/read only [\d,]+ tokens.*num_ctx/.test(result.cautions.join())).toBe(tooLong.length > 0);
    }
  });

  test.each([
    [
      [10, 800, 900, 1300, 1900, 20],
      [2, 3, 4],
    ],
    [[900, 800], [0]],
  ])('fails the rows of %j that lose an example', async (sizes, failed) => {
    const turns = `user:\n${'some '.repeat(480)}\nassistant:\ngood\n`.repeat(2);
    const prompt = promptText(undefined, `${turns}user:\n{{ text }}`);
    const { run } = await served(counting(cuttingAt(2048), isOllama), { prompt, data: dataOf(sizes) });
    expect(failedIn(await run())).toEqual(failed);
  });

  test('fails the rows that it cuts to half its context', async () => {
    const counter = (messages: Messages) => (tokensIn(messages) > 2048 ? 1026 : tokensIn(messages));
    const { run } = await served(counting(counter, isOllama), { data: dataOf([1800, 2100, 1200, 3000]) });
    expect(failedIn(await run())).toEqual([1, 3]);
  });
});

test('rows that were cut are answered once the context is raised, and only they are asked again', async () => {
  let context = 512;
  const script = counting((messages) => cuttingAt(context)(messages), true);
  const { run } = await served(script, { data: dataOf([10, 600, 700]) });
  await run();
  context = 2048;
  expect(await run()).toMatchObject({ computed: 2, figures: { failed: 0 } });
});

test('a row that fails when asked afresh does not get its older reply back', async () => {
  let counter: (messages: Messages) => number = () => 0;
  const { run } = await served(
    counting((messages) => counter(messages)),
    { data: dataOf([10, 600]) },
  );
  expect(failedIn(await run())).toEqual([]);
  counter = cuttingAt(512);
  expect(failedIn(await run([], { useCache: false }))).toEqual([1]);
  expect(failedIn(await run())).toEqual([1]);
});

test('a row whose check fails is not taken for whole', async () => {
  const ollama = counting(cuttingAt(512), true);
  const { run } = await served(
    (request, response) =>
      request.body.max_tokens === 1 ? refuse(response, 400) : ollama(request, response),
    { data: dataOf([600, 700]) },
  );
  expect(await run()).toMatchObject({
    figures: { failed: 2 },
    cautions: [expect.stringContaining('may have cut')],
  });
});

describe.each([true, false])('no row fails (says that it is Ollama: %s)', (isOllama) => {
  const onlyUncached = () => {
    let last = '';
    return (messages: Messages) => {
      const text = messages.map(({ content }) => content).join();
      const shared = [...text].findIndex((letter, i) => letter !== last[i]);
      last = text;
      return Math.ceil((shared < 0 ? 1 : text.length - shared) / 4);
    };
  };
  test.each<[string, (messages: Messages) => number | undefined]>([
    ['always 10', () => 10],
    ['always 2,048', () => 2048],
    ['zero', () => 0],
    ['missing', () => undefined],
    ['dense', (messages) => tokensIn(messages, 1)],
    ['sparse', (messages) => tokensIn(messages, 30)],
    [
      'dense for some rows and sparse for others',
      (messages) => tokensIn(messages, /^\d*[02468] /.test(messages[0]!.content) ? 1.5 : 12),
    ],
    ['of uncached tokens only', onlyUncached()],
  ])('when the counts are %s', async (_, counter) => {
    const sizes = [2043, 2043, 10, 507, 3000, 3100, 9000, 1019, 40];
    const { run } = await served(counting(counter, isOllama), { data: dataOf(sizes) });
    expect(failedIn(await run())).toEqual([]);
  });
});

test('a server that refuses what is too long is checked once', async () => {
  const counted = counting(tokensIn);
  const { mock, run } = await served(
    (request, response) =>
      tokensIn(request.body.messages) > 2048 ? refuse(response, 400) : counted(request, response),
    { data: dataOf([1500, 1800, 2000]) },
  );
  expect([failedIn(await run()), mock.requests.length]).toEqual([[], 4]);
});

test('checks stay few as rows grow in number and length', async () => {
  const sizes = Array.from({ length: 200 }, (_, i) => 10 + 10 * i);
  const { mock, run } = await served(counting(cuttingAt(4096), true), { data: dataOf(sizes) });
  expect(failedIn(await run())).toEqual([]);
  expect(mock.requests.length - sizes.length).toBeLessThan(8);
});
