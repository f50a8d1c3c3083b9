import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { RowJson } from '../../src/cli/json';
import { alteredCheckpoint } from '../support/alteredCheckpoint';
import { assay, evalJson, startAssay } from '../support/cli';
import { startMockHub } from '../support/mockHub';
import { promptText } from '../support/prompts';
import { decoderCases, referenceModel } from '../support/reference';
import { rowsOf } from '../support/rows';
import { scratchFolder } from '../support/scratch';

const settings = 'data: data.csv\nlabels: { y: [yes], n: [no] }';
const project = (data: string, model = referenceModel('llama')) =>
  scratchFolder({ 'data.csv': `text,label\n${data}`, 'p.prompty': promptText(settings, undefined, model) });

test("from a download to PyTorch's probabilities", async () => {
  const hub = await startMockHub(referenceModel('llama'));
  onTestFinished(() => hub.close());
  const { messages, continuations } = decoderCases('llama')[0]!;
  const folder = project(`${messages[0]!.content},n\nother,y\n`, 'test/tiny');
  const env = { HF_ENDPOINT: hub.endpoint, HF_HUB_CACHE: scratchFolder() };
  await evalJson(folder, ['--set', 'model.weights=float32', '--rows', 'rows.jsonl'], env);

  const [yes, no] = [Math.exp(continuations.yes!.logprob), Math.exp(continuations.no!.logprob)];
  const [{ probabilities, labelMass, outcome }] = rowsOf(folder) as [RowJson];
  expect(outcome).toBe('right');
  expect(Math.log(probabilities!.y!)).toBeCloseTo(Math.log(yes / (yes + no)), 4);
  expect(Math.log(labelMass!)).toBeCloseTo(Math.log(yes + no), 4);

  expect((await assay(folder, ['eval', 'p.prompty', '--model', 'test/other'], env)).status).toBe(2);
  hub.close();
  expect((await assay(folder, ['eval', 'p.prompty', '--model', 'test/other'], env)).status).toBe(3);
  expect((await evalJson(folder, ['--set', 'model.weights=float32'], env)).computed).toBe(0);
});

test('a row that is too long fails alone, and fails any gate', async () => {
  const folder = project(`short,y\n${'x'.repeat(5000)},n\n`);
  expect(await evalJson(folder, ['--rows', 'rows.jsonl'])).toMatchObject({ rows: 2, failed: 1 });
  expect(rowsOf(folder)[1]).toMatchObject({ outcome: 'failed', predicted: null });
  expect((await assay(folder, ['eval', 'p.prompty', '--min', 'accuracy=0'])).status).toBe(1);
});

test("a folder's answers are cached under its contents", async () => {
  const model = alteredCheckpoint('llama');
  const folder = project('one,y\ntwo,n\n', model);
  await evalJson(folder);
  expect((await evalJson(folder, ['--model', alteredCheckpoint('llama')])).computed).toBe(0);
  const config = path.join(model, 'config.json');
  writeFileSync(config, readFileSync(config, 'utf8').replace('50000', '60000'));
  expect((await evalJson(folder)).computed).toBe(2);
});

test('a damaged built model is built again', async () => {
  const env = { ASSAY_CACHE: scratchFolder() };
  const folder = project('one,y\ntwo,n\n');
  const results = async () => {
    await evalJson(folder, ['--no-cache', '--rows', 'rows.jsonl'], env);
    return rowsOf(folder).map(({ probabilities }) => probabilities);
  };
  const before = await results();
  const models = path.join(env.ASSAY_CACHE, 'models');
  truncateSync(path.join(models, readdirSync(models)[0]!, 'weights.bin'), 1000);
  expect(await results()).toEqual(before);
});

test.each([
  ['SIGINT', 3],
  ['SIGKILL', null],
] as const)(
  'after %s mid-run, the next run continues, and ends as an unbroken one does',
  async (signal, status) => {
    const rows = Array.from({ length: 400 }, (_, i) => `${`${i} `.repeat(40)},${'yn'[i % 2]!}\n`).join('');
    const [unbroken, broken] = [project(rows), project(rows)];
    await evalJson(unbroken, ['--rows', 'rows.jsonl']);

    const { child, output, ended } = startAssay(broken, ['eval', 'p.prompty']);
    await vi.waitUntil(() => output.stderr.includes('of 400 rows'), { timeout: 60_000, interval: 5 });
    child.kill(signal);
    expect((await ended).status).toBe(status);
    expect(existsSync(path.join(broken, '.assay', 'runs'))).toBe(true);

    expect((await evalJson(broken, ['--rows', 'rows.jsonl'])).computed).toBeLessThan(400);
    const results = (folder: string) => rowsOf(folder).map(({ run, ...row }) => row);
    expect(results(broken)).toEqual(results(unbroken));
  },
);

test('killing the engine mid-run gives a clear message, loses no finished row, and the next run works', async () => {
  const folder = project(
    Array.from({ length: 400 }, (_, i) => `${`${i} `.repeat(40)},${'yn'[i % 2]!}\n`).join(''),
  );
  const { child, output, ended } = startAssay(folder, ['eval', 'p.prompty']);
  await vi.waitUntil(() => output.stderr.includes('of 400 rows'), { timeout: 60_000, interval: 5 });
  execFileSync('pkill', ['-KILL', '-P', String(child.pid)]);
  expect(await ended).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('The engine stopped (SIGKILL)') as string,
  });

  const { runs } = JSON.parse((await assay(folder, ['runs', '--json'])).stdout) as {
    runs: [{ rows: number; status: string }];
  };
  expect(runs[0].status).toBe('failed');
  expect(runs[0].rows).toBeGreaterThan(0);
  expect(await evalJson(folder)).toMatchObject({ rows: 400, computed: 400 - runs[0].rows });
});

test('models lists what is stored, and removes it', async () => {
  const hub = await startMockHub(referenceModel('llama'));
  onTestFinished(() => hub.close());
  const env = { HF_ENDPOINT: hub.endpoint, HF_HUB_CACHE: scratchFolder(), ASSAY_CACHE: scratchFolder() };
  const folder = project('one,y\ntwo,n\n', 'test/tiny');
  const stored = async () =>
    (JSON.parse((await assay(folder, ['models', '--json'], env)).stdout) as { stored: unknown[] }).stored;
  await evalJson(folder, ['--set', 'model.weights=int4'], env);
  const downloadedBytes = hub.downloads.reduce((sum, name) => sum + hub.files.get(name)!.length, 0);
  expect(await stored()).toMatchObject([{ id: 'test/tiny', downloadedBytes, builds: ['int4'] }]);

  expect((await assay(folder, ['models', 'remove', 'test/tyni'], env)).stderr).toContain(
    'Did you mean "test/tiny"?',
  );
  expect((await assay(folder, ['models', 'remove', 'test/tiny'], env)).status).toBe(0);
  expect(await stored()).toEqual([]);
  expect(readdirSync(path.join(env.HF_HUB_CACHE, 'models--test--tiny', 'blobs'))).toEqual([]);
  expect((await evalJson(folder, [], env)).rows).toBe(2);
});
