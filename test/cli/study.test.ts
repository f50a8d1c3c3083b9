import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { RunJson } from '../../src/cli/json';
import type { StudyJson } from '../../src/cli/studyReport';
import { assay, startAssay } from '../support/cli';
import { refuse, startMockServer } from '../support/mockServer';
import { promptText, reviews } from '../support/prompts';
import { repository, scratchFolder } from '../support/scratch';

const model = (name: string) => path.join(repository, 'test', 'fixtures', 'models', name);
const prompts = {
  'a.prompty': promptText('data: data.csv', 'user:\nA: {{ text }}', model('llama')),
  'b.prompty': promptText('data: data.csv', 'user:\nB: {{ text }}', model('llama')),
  'data.csv': reviews,
};
const parsed = (stdout: string) => JSON.parse(stdout) as { runs: RunJson[]; study: StudyJson };

test('a study says its size first, loads each model once, and runs a classifier once for all prompts', async () => {
  const folder = scratchFolder({
    ...prompts,
    's.assay.yaml': `prompts: [a.prompty, b.prompty]\nmodels: ${JSON.stringify([model('llama'), model('bert')])}\nlabels: { good: positive, bad: negative }\nmodel.device: cpu`,
  });
  const { stdout, stderr } = await assay(folder, ['eval', 's.assay.yaml', '--json'], {
    ASSAY_CACHE: scratchFolder(),
  });
  expect(stderr).toMatch(/^4 runs on 2 models, 16 rows in all\./);
  expect(stderr.match(/Loading/g), stderr).toHaveLength(2);
  expect(parsed(stdout).runs.map(({ prompt }) => prompt)).toEqual(['a.prompty', 'b.prompty', null]);
  expect((await assay(folder, ['runs', 'show', parsed(stdout).study.id])).stdout).not.toContain('leaves out');
});

test('a model that cannot be used is named before the first run, and the others go on', async () => {
  const folder = scratchFolder({
    ...prompts,
    'empty/config.json': '{}',
    's.assay.yaml': `prompts: [a.prompty, b.prompty]\nmodels: ${JSON.stringify([{ baseline: 'majority' }, './empty', model('bert')])}\ndata: { file: data.csv, split: { test: 0.5 } }`,
  });
  const { status, stdout, stderr } = await assay(folder, ['eval', 's.assay.yaml']);
  expect(status).toBe(2);
  expect(stderr).toMatch(
    /A run failed: s\.assay\.yaml:2:\d+: \.\/empty[^]*None of the classifier's labels[^]*Training/,
  );
  expect(stdout).toMatch(
    /majority baseline: 50\.0%[^]*2 runs failed \(a\.prompty, empty; b\.prompty, empty\): /,
  );
  const shown = await assay(folder, ['runs', 'show', stdout.trim().split(/\s/).at(-1)!]);
  expect(shown.stdout).toBe(stdout);
});

test('a server that fails gives status 3, and JSON has its runs apart from the others', async () => {
  const server = await startMockServer(({ body }, response) =>
    body.model === 'm' ? 'good' : refuse(response, 401),
  );
  const folder = scratchFolder({
    ...prompts,
    's.assay.yaml': `prompts: a.prompty\nmodels: [{ id: locked, url: "${server.url}" }, { id: m, url: "${server.url}" }]`,
  });
  const { status, stdout } = await assay(folder, ['eval', 's.assay.yaml', '--json']);
  server.close();
  expect([status, parsed(stdout)]).toMatchObject([
    3,
    {
      runs: [{ accuracy: 0.5 }],
      study: {
        failures: [{ name: 'a.prompty, locked', reason: expect.stringContaining('needs a key') as string }],
      },
    },
  ]);
});

test('a study says which runs gave every row one label', async () => {
  const folder = scratchFolder({
    'data.csv': `text,same,label\n${Array.from({ length: 20 }, (_, i) => `${'ab'[i % 2]!},a,${'ab'[i % 2]!}\n`).join('')}`,
    's.assay.yaml': 'data: data.csv\nmodels: [{ column: text }, { column: same }]',
  });
  expect((await assay(folder, ['eval', 's.assay.yaml'])).stdout).toContain(
    '1 of 2 runs gave every row the same label',
  );
});

test('--quantization sets the weights against float32', async () => {
  const folder = scratchFolder(prompts);
  const { stdout } = await assay(
    folder,
    ['eval', 'a.prompty', '--quantization', '--set', 'model.device=cpu'],
    { ASSAY_CACHE: scratchFolder() },
  );
  expect(stdout).toMatch(/The two runs give the same label on \d of 4 rows\.[^]*model\.weights/);
  expect(stdout.match(/^(int8|float32) /gm)).toHaveLength(2);
  const shown = await assay(folder, ['runs', 'show', stdout.trim().split(/\s/).at(-1)!]);
  expect([shown.status, shown.stderr]).toEqual([0, '']);
});

test('a killed study resumes, is gated run by run, and is reported on by its id', async () => {
  let isStalled = true;
  const server = await startMockServer(({ said }) =>
    said.startsWith('A') ? 'good' : isStalled ? undefined : /great|loved/.test(said) ? 'good' : 'bad',
  );
  const folder = scratchFolder({
    ...prompts,
    's.assay.yaml': `prompts: [a.prompty, b.prompty]\nmodel: { id: m, url: "${server.url}" }\nvary: { answer.maxTokens: [5] }`,
  });
  const first = startAssay(folder, ['eval', 's.assay.yaml']);
  await expect.poll(() => server.requests.length, { timeout: 60_000 }).toBeGreaterThan(4);
  first.child.kill('SIGKILL');
  await first.ended;
  isStalled = false;

  const { status, stdout, stderr } = await assay(folder, [
    'eval',
    's.assay.yaml',
    '--json',
    '--min',
    'accuracy=0.9',
  ]);
  server.close();
  const { runs, study } = parsed(stdout);
  expect(runs).toMatchObject([
    { computed: 0, accuracy: 0.5, vary: { 'answer.maxTokens': 5 } },
    { computed: 4, accuracy: 1 },
  ]);
  expect(study.ranking).toMatchObject([{ standing: 'not clearly worse', pValue: 0.5 }, { standing: 'best' }]);
  expect([status, stderr.match(/.*--min.*/g)]).toEqual([
    1,
    ['a.prompty, m, data.csv, answer.maxTokens 5: accuracy is 0.5, and --min asks for 0.9.'],
  ]);
  expect((await assay(folder, ['report', study.id])).stdout).toContain('| **b** | **4** | **100.0%** |');
  await assay(folder, ['runs', 'remove', study.id]);
  expect(readdirSync(path.join(folder, '.assay', 'runs'))).toHaveLength(1);
});
