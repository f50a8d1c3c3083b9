import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { describeHeadline } from '../../src/core/runs/describe';
import { outlineOf } from '../../src/core/views/runView';
import { openServer } from '../../src/node/servers/serverModel';
import { digest } from '../../src/node/system/digest';
import { assay, evalJson } from '../support/cli';
import { refuse, respond, startMockServer, type Script } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { dataOf, rightly, served } from '../support/served';
import { quietly } from '../support/services';

/** The model "old" is always right, and any other always says "bad". */
const naming =
  (nameFor: (said: string) => string, more = {}): Script =>
  ({ said }, response) => {
    const model = nameFor(said);
    const message = { content: model === 'old' ? rightly(said) : 'bad' };
    respond(response, 200, { model, choices: [{ message, finish_reason: 'stop' }], ...more });
    return undefined;
  };

/** Rewrites a store's cache as the first release would have written it. */
function forgetModels(store: string): void {
  const folder = path.join(store, 'answers');
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!name.endsWith('.jsonl')) continue;
    const lines = readFileSync(path.join(folder, name), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => {
        const entry = JSON.parse(line.replace(/,"reportedModel":[^,}]+/, '')) as {
          key: string;
          answer: unknown;
        };
        return `${JSON.stringify({ ...entry, check: digest([entry.key, entry.answer]).slice(0, 8) })}\n`;
      });
    writeFileSync(path.join(folder, name), lines.join(''));
  }
}

test('one greeting checks the cached answers, and a new model is asked again', async () => {
  let name = 'old';
  const { mock, run } = await served(
    naming(() => name),
    { data: dataOf(40) },
  );
  expect(await run()).toMatchObject({ computed: 40, figures: { accuracy: 1 } });
  expect(mock.requests).toHaveLength(40);
  const again = await run();
  expect([again.computed, again.run.ending!.uncheckedCache]).toEqual([0, undefined]);
  expect(mock.requests.map(({ body }) => body.messages)).toEqual([[{ role: 'user', content: 'Hello' }]]);

  name = 'new';
  expect(await run()).toMatchObject({
    computed: 40,
    figures: { accuracy: 0.5 },
    run: { ending: { reportedModels: ['new'] } },
  });
  expect(mock.requests).toHaveLength(41);
  expect((await run()).computed).toBe(0);
});

test('a run during which the model changed says so, and the next asks only for the older answers', async () => {
  let replies = 0;
  const { run } = await served(
    naming(() => (++replies <= 4 ? 'old' : 'new')),
    { data: dataOf(10) },
  );
  const mixed = await run();
  expect(describeHeadline(mixed.run)).toMatch(/\(from two models\)$/);
  const outline = outlineOf(mixed.run, mixed);
  expect([outline.modelsMark, outline.cautions[0]]).toEqual([
    ' (from two models)',
    expect.stringContaining('"new", "old"'),
  ]);
  expect(await run()).toMatchObject({ computed: 4, run: { ending: { reportedModels: ['new'] } } });
});

let turn = 0;
test.each<[string, (said: string) => string]>([
  ['takes turns between two models', () => `model ${++turn % 2}`],
  ['sends short prompts to another model', (said) => (said === 'Hello' ? 'small' : 'large')],
  ['gives every reply a name of its own', () => `reply ${++turn}`],
])('a gateway that %s keeps nearly all of its cache', async (_, nameFor) => {
  const { run } = await served(naming(nameFor), { data: dataOf(100) });
  await run();
  for (let again = 0; again < 3; again++) expect((await run()).computed).toBeLessThanOrEqual(4);
});

test('a server that cannot be checked has its cache used, and the run says so', async () => {
  let isDown = false;
  const { mock, run } = await served((request, response) =>
    isDown ? refuse(response, 500, 'Down') : naming(() => 'old')(request, response),
  );
  await run();
  isDown = true;
  expect((await run()).run.ending!.uncheckedCache).toMatch(/could not check.*HTTP 500 Down/);
  expect(mock.requests).toHaveLength(1);
  mock.close();
  const offline = await run();
  expect([offline.cached, offline.figures.accuracy]).toEqual([6, 1]);
  expect(offline.run.ending!.uncheckedCache).toContain('could not check');
});

test('a server that the user has not agreed to is not contacted, and the user is not asked', async () => {
  const fail = () => Promise.reject(new Error('This must not be called.'));
  const server = {
    kind: 'server',
    id: 'm',
    url: 'https://server.invalid/v1',
    concurrency: 1,
    timeout: 1,
    isTemperatureGiven: false,
  } as const;
  const model = openServer(server, {
    hasConsent: () => false,
    requireConsent: fail,
    requireFileConsent: fail,
    keyFor: fail,
  });
  expect(await model.currentModel!({ maxTokens: 1, temperature: 0, seed: 0 }, quietly)).toEqual({
    obstacle: 'You have not agreed to contact https://server.invalid.',
  });
});

test("the first release's answers are used, until the model changes after that", async () => {
  let name = 'old';
  const { run, store } = await served(naming(() => name));
  await run();
  forgetModels(store.folder);
  const upgraded = await run();
  expect(upgraded.computed).toBe(0);
  expect(upgraded.run.ending!.uncheckedCache).toContain("without the model's name");
  name = 'new';
  expect((await run()).computed).toBe(6);
});

test("the first release's answers to prompts that Ollama may have cut are asked for again, once", async () => {
  const data = `${dataOf(6)}nice ${'word '.repeat(100)},good\n`;
  const { run, store } = await served(
    naming(() => 'old', { system_fingerprint: 'fp_ollama' }),
    { data },
  );
  await run();
  forgetModels(store.folder);
  expect([(await run()).computed, (await run()).computed]).toEqual([1, 0]);
});

test.each([false, true])(
  'empty replies are unparsed, and asked for again (first release: %s)',
  async (isFirstRelease) => {
    let isSilent = true;
    const { run, store } = await served(({ said }) =>
      isSilent && said.includes('nice') ? ' \n' : rightly(said),
    );
    expect((await run()).figures).toMatchObject({ unparsed: 3, accuracy: 0.5 });
    if (isFirstRelease) forgetModels(store.folder);
    isSilent = false;
    expect(await run()).toMatchObject({ computed: 3, figures: { accuracy: 1 } });
    expect((await run()).computed).toBe(0);
  },
);

test('the terminal says when a comparison spans two models, and labelling checks the model too', async () => {
  let name = 'old';
  const mock = await startMockServer(naming(() => name));
  onTestFinished(() => mock.close());
  const folder = scratchFolder({
    'data.csv': dataOf(20),
    'p.prompty': promptText(`data: data.csv\nmodel: { id: m, url: '${mock.url}' }`),
  });
  const first = await evalJson(folder);
  expect(first).toMatchObject({ reportedModels: ['old'] });
  name = 'new';
  const label = ['label', 'p.prompty', '--data', 'data.csv', '--out'];
  expect((await assay(folder, [...label, 'out.csv'])).stdout).toContain('20 computed');
  expect((await assay(folder, ['eval', 'p.prompty'])).stdout).toMatch(/Worse.* \(across two models\)/);
  const { id } = await evalJson(folder);
  expect((await assay(folder, ['compare', first.id, id])).stdout).toContain(
    'Changed: the model behind the server\'s name, which was "old" and then "new".',
  );
  expect(JSON.parse((await assay(folder, ['compare', first.id, id, '--json'])).stdout)).toMatchObject({
    spannedModels: [['old'], ['new']],
  });
  expect((await assay(folder, ['report', first.id, id, '--format', 'md'])).stdout).toContain(
    'across two models',
  );
  mock.close();
  expect((await assay(folder, [...label, 'offline.csv'])).stdout).toContain('could not check');
});
