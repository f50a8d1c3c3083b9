import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { EstimateJson } from '../../src/api/estimateJson';
import { assay, evalJson } from '../support/cli';
import { counted, price } from '../support/counted';
import { startMockHub } from '../support/mockHub';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';

const dryRun = (folder: string, args: string[] = [], env = {}) =>
  assay(folder, ['eval', 'p.prompty', '--dry-run', ...args], env);

test('a dry run says what it knows, and a sample fills in the rest', async () => {
  const { folder, mock } = await counted({ settings: 'data: data.csv\nanswer: { maxTokens: 5 }' });
  expect((await dryRun(folder)).stdout.replace(new URL(mock.url).host, 'HOST')).toMatchInlineSnapshot(`
    "A dry run: nothing was sent, downloaded or stored.

    m (at HOST)

    Rows: 20
    Requests: 20
    Estimated tokens: about 110 in, and at most 100 out
    Estimated time: not known
    Estimated cost: $1.13 to $101.13, by the replies' length

    The price is $10000.00 in and $1000000.00 out for a million tokens.
    Until a run has a model's own counts, a token is taken to be four bytes of text.
    No earlier run shows the replies' length or the speed. To measure that, evaluate a few rows first.
    "
  `);
  expect([mock.requests, existsSync(path.join(folder, '.assay'))]).toEqual([[], false]);

  const { id, cost } = await evalJson(folder, ['--limit', '10']);
  expect(cost).toMatchObject({ spent: expect.closeTo(15.24, 1) as number });
  const { stdout } = await dryRun(folder);
  expect(stdout).toContain('Rows: 20, of which 10 from the cache\nRequests: 10\n');
  expect(stdout).toMatch(
    /Estimated time: about \d+ s\nEstimated cost: about \$15\.\d\d, and \$50\.\d\d at the worst/,
  );
  expect(stdout).toContain(`what run ${id} measured`);
  for (const command of [
    ['runs', 'show', id],
    ['report', id],
  ])
    expect((await assay(folder, command)).stdout).toMatch(/this run cost \\?\$15\./);
});

test('a study has a line for each run, and needs no consent to read a file outside the workspace', async () => {
  const { folder, mock } = await counted();
  const outside = path.join(scratchFolder({ 'rows.csv': 'text,label\nnice,good\npoor,bad\n' }), 'rows.csv');
  const models = `[{ id: m, url: "${mock.url}", ${price} }, { id: n, url: "${mock.url}" }]`;
  writeFileSync(
    path.join(folder, 's.assay.yaml'),
    `prompts: [p.prompty]\nmodels: ${models}\ndata: ${outside}`,
  );
  const { status, stdout } = await assay(folder, ['eval', 's.assay.yaml', '--dry-run']);
  expect([status, mock.requests]).toEqual([0, []]);
  expect(stdout).toMatchInlineSnapshot(`
    "A dry run: nothing was sent, downloaded or stored.

    Run           Rows  Requests  Tokens in       Time              Cost
    p.prompty, m     2         2   about 10  not known  $0.10 to $512.10
    p.prompty, n     2         2   about 10  not known                 –

    Rows: 4
    Requests: 4
    Estimated tokens: about 20 in, and at most 1,024 out
    Estimated time: not known
    Estimated cost: $0.10 to $512.10, by the replies' length. That leaves out 2 requests with no model.price

    The price is $10000.00 in and $1000000.00 out for a million tokens.
    Until a run has a model's own counts, a token is taken to be four bytes of text.
    No earlier run shows the replies' length or the speed for all of these. To measure that, evaluate a few rows first.
    "
  `);
  const json = JSON.parse(
    (await assay(folder, ['eval', 's.assay.yaml', '--dry-run', '--json'])).stdout,
  ) as EstimateJson;
  expect(json).toMatchObject({
    requests: 4,
    cost: null,
    runs: [{ cost: { estimate: null } }, { cost: null }],
  });
});

test('a study that varies the model under one price is warned', async () => {
  const { folder } = await counted({
    files: { 's.assay.yaml': 'prompts: [p.prompty]\nvary: { model.id: [m, n] }' },
  });
  expect((await assay(folder, ['eval', 's.assay.yaml', '--dry-run'])).stderr).toContain(
    'Every value of model.id gets the same model.price',
  );
});

test('a model that is not here yet is counted, and the hub is left alone', async () => {
  const hub = await startMockHub(referenceModel('llama'), 'some/model');
  onTestFinished(() => hub.close());
  const { folder } = await counted({ model: 'some/model' });
  const env = { HF_ENDPOINT: hub.endpoint, HF_HUB_CACHE: scratchFolder(), ASSAY_CACHE: scratchFolder() };
  const { stdout } = await dryRun(folder, [], env);
  expect(stdout).toContain('Rows: 20\nPrompts for a local model: 20\nEstimated time: not known\n');
  expect(stdout).toContain('A model has yet to be downloaded.');
  expect([hub.requests, readdirSync(env.HF_HUB_CACHE), readdirSync(env.ASSAY_CACHE)]).toEqual([[], [], []]);

  await evalJson(folder, ['--limit', '10'], env);
  expect((await dryRun(folder, [], env)).stdout).toMatch(
    /10 from the cache\nPrompts for a local model: 10\nEstimated time: about/,
  );
});

test('a baseline asks nothing', async () => {
  const settings = 'data: { file: data.csv, split: { test: 0.5 } }';
  const { folder } = await counted({ settings, model: '{ baseline: tfidf }' });
  expect((await dryRun(folder)).stdout).toMatch(/Rows: \d+\n\nNo row needs a model to be asked/);
});

test.each(['p.prompty', 'p.assay.json'])(
  'labelling with %s sends the requests that its dry run counts',
  async (file) => {
    const { folder, mock } = await counted();
    if (file !== 'p.prompty') await assay(folder, ['freeze', 'p.prompty', '--out', file]);
    writeFileSync(path.join(folder, 'new.csv'), 'text,note\nfirst,\nsecond,\nsecond,\n,empty\n');
    const label = async (...flags: string[]) =>
      JSON.parse(
        (await assay(folder, ['label', file, '--data', 'new.csv', '--shares', '--json', ...flags])).stdout,
      ) as EstimateJson & { usage: { requests: number }; cost: { spent: number } };
    const before = mock.requests.length;
    const estimate = await label('--dry-run');
    // A frozen file already holds its answers for the 20 labelled rows.
    const requests = file === 'p.prompty' ? 22 : 2;
    expect([estimate.requests, mock.requests.length]).toEqual([requests, before]);
    expect(estimate.cost.ofPrompts).toBeGreaterThan(0);
    const labelled = await label();
    expect(labelled.usage.requests).toBe(requests);
    expect(labelled.cost.spent).toBeGreaterThan(0);
    expect((await label('--dry-run')).requests).toBe(0);
  },
);
