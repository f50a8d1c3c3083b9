import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { estimatePlans } from '../../src/api/estimate';
import { checkLabelling } from '../../src/api/label';
import { workOf } from '../../src/core/runs/describe';
import { contentsOf, counted, listPrompt, replyTo } from '../support/counted';
import { referenceModel } from '../support/reference';
import { dataOf } from '../support/served';
import { quietly } from '../support/services';

const training = { 'train.csv': dataOf(12).replaceAll(/(nice|poor) /g, '$1 one ') };
const withExamples = 'user:\n{% for example in examples %}{{ example.text | length }} {% endfor %}{{ text }}';
const threshold =
  'data: data.csv\npositive: good\nexamples: { from: train.csv, count: 1 }\nanswer: { threshold: best }';

describe('the requests of an estimate are those that the run then sends', () => {
  test.each([
    ['one for each row', {}, 20],
    ['equal prompts once', { files: { 'data.csv': `${dataOf(6)}nice 1,good\npoor 0,bad\n` } }, 6],
    ['samples', { settings: 'data: data.csv\nanswer: { samples: 3 }' }, 60],
    [
      'lists, the last one short',
      { settings: 'data: data.csv\nanswer: { rowsPerRequest: 6 }', body: listPrompt },
      4,
    ],
    ['reasoning', { settings: 'data: data.csv\nanswer: { reason: 50 }' }, 40],
    ['a pattern', { settings: 'data: data.csv\nanswer: { pattern: "(good|bad)" }' }, 20],
    ['training rows', { settings: 'data: data.csv\nlearn: { from: train.csv }', files: training }, 32],
    ['cross-validation', { settings: 'data: data.csv\nlearn: true' }, 20],
    [
      'a threshold on a readout',
      {
        settings: 'data: data.csv\npositive: good\nlearn: { from: train.csv }\nanswer: { threshold: best }',
        files: training,
      },
      32,
    ],
    [
      'two datasets that share rows',
      { settings: 'data: [data.csv, more.csv]', files: { 'more.csv': dataOf(26) } },
      26,
    ],
  ])('%s', async (_, project, requests) => {
    const { estimate, evaluate, mock, folder } = await counted(project);
    const before = contentsOf(folder);
    expect(await estimate()).toMatchObject({ requests });
    expect([mock.requests, contentsOf(folder)]).toEqual([[], before]);
    const { sent, runs } = await evaluate();
    expect(sent.requests).toBe(requests);
    expect(runs.reduce((total, { ending }) => total + ending!.usage!.requests, 0)).toBe(requests);

    const stored = contentsOf(folder);
    const [again, afresh] = [await estimate(), await estimate([], { useCache: false })];
    expect(again).toMatchObject({ requests: 0, cachedRows: again.rows, cost: { estimate: 0, ceiling: 0 } });
    expect(contentsOf(folder)).toEqual(stored);
    expect(afresh.requests).toBe((await evaluate([], { useCache: false })).sent.requests);
  });
});

test('only what is not cached counts: further rows, further samples, and empty replies', async () => {
  let isFaulty = true;
  const reply = (request: Parameters<typeof replyTo>[0]) =>
    isFaulty && /[02468]$/.test(request.said) ? '' : replyTo(request);
  const { estimate, evaluate } = await counted({ reply });
  await evaluate(['data.limit=10', 'answer.samples=2']);
  isFaulty = false;
  const { requests, cachedRows } = await estimate(['answer.samples=3']);
  expect({ requests, cachedRows }).toEqual({ requests: 60 - 2 * 5, cachedRows: 0 });
  expect((await evaluate(['answer.samples=3'])).sent.requests).toBe(requests);
});

test('a new price leaves the cache in use', async () => {
  const { estimate, evaluate } = await counted();
  await evaluate();
  expect((await estimate(['model.price.input=3'])).requests).toBe(0);
  expect((await evaluate(['model.price=null'])).sent.requests).toBe(0);
});

test('answers that an interrupted run without the cache set out to replace are not free, and stay so', async () => {
  const { estimate, evaluate, folder } = await counted();
  await evaluate();
  const answers = path.join(folder, '.assay', 'answers');
  let note = '';
  const watching = setInterval(
    () => (note = readdirSync(answers).find((name) => name.startsWith('afresh')) ?? note),
  );
  await evaluate(['model.requestsPerMinute=6000'], { useCache: false }).finally(() =>
    clearInterval(watching),
  );
  writeFileSync(path.join(answers, note.replace(/\d+$/, String(Date.now() + 1))), '');
  const set = ['model.requestsPerMinute=6000'];
  expect([(await estimate(set)).requests, (await estimate(set)).requests]).toEqual([20, 20]);
  expect((await evaluate(set)).sent.requests).toBe(20);
});

test('the ceiling covers lists that come back wrong, and a cached wrong list is known to be', async () => {
  const settings = 'data: data.csv\nanswer: { rowsPerRequest: 6, maxTokens: 4 }';
  const { estimate, evaluate } = await counted({ settings, body: listPrompt, reply: () => '["good"]' });
  const first = await estimate();
  expect(first).toMatchObject({ requests: 4, requestsAtMost: 24, replyTokensAtMost: 96 });
  const { sent, bill } = await evaluate();
  expect(sent.requests).toBe(24);
  expect(bill).toBeLessThan(first.cost!.ceiling);
  expect(await estimate()).toMatchObject({ requests: 0, requestsAtMost: 0 });
});

test('nothing is invented before a run has measured it', async () => {
  const { estimate } = await counted({ settings: 'data: data.csv\nanswer: { maxTokens: 7 }' });
  const first = await estimate();
  expect(first).toMatchObject({
    replyTokens: null,
    replyTokensAtMost: 140,
    seconds: null,
    secondsAtLeast: 0,
  });
  expect(first.cost).toEqual({
    ofPrompts: first.promptTokens / 100,
    estimate: null,
    ceiling: first.promptTokens / 100 + 140,
  });
  expect(await estimate(['model.requestsPerMinute=30', 'model.price=null'])).toMatchObject({
    seconds: null,
    secondsAtLeast: 38,
    cost: null,
  });
});

test.each([
  ['replies', 'maxTokens: 20'],
  ['reasoning', 'reason: 100'],
])('after a sample, the tokens and the cost of %s are close', async (_, answer) => {
  const rows = Array.from(
    { length: 100 },
    (_, i) => `${i % 2 ? 'nice' : 'poor'} ${i}${' word'.repeat(30 + (i % 9))},${i % 2 ? 'good' : 'bad'}`,
  );
  const { estimate, evaluate } = await counted({
    settings: `data: data.csv\nanswer: { ${answer} }`,
    files: { 'data.csv': ['text,label', ...rows].join('\n') },
    reply: (request) => (request.body.max_tokens === 100 ? 'I wonder. '.repeat(20) : replyTo(request)),
  });
  const sample = await evaluate(['data.limit=20']);
  const estimated = await estimate();
  const { sent, bill } = await evaluate();
  expect(estimated.runs[0]!.measuredIn).toEqual([sample.run.header.id]);
  for (const share of [
    estimated.promptTokens / sent.promptTokens,
    estimated.replyTokens! / sent.replyTokens,
    estimated.cost!.estimate! / bill,
  ])
    expect(Math.abs(share - 1)).toBeLessThan(0.05);
  expect(estimated.cost!.ceiling).toBeGreaterThan(bill);
});

test("time is an earlier run's, and only where that did like work", async () => {
  const { estimate, evaluate, folder } = await counted();
  const { run } = await evaluate(['data.limit=8']);
  expect((await estimate()).seconds).toBeCloseTo((12 / 8) * run.ending!.measured![0]!.seconds, 9);
  expect((await estimate(['model.concurrency=16'])).seconds).toBeNull();
  expect(await estimate(['answer.thinking=true'])).toMatchObject({ seconds: null, replyTokens: null });
  expect(await estimate(['model.id=other'])).toMatchObject({ seconds: null, runs: [{ measuredIn: [] }] });
  writeFileSync(
    path.join(folder, 'data.csv'),
    dataOf(20).replaceAll(/nice|poor/g, '$& and so on and on and on and on'),
  );
  expect((await estimate()).seconds).toBeNull();
});

test("a study's runs share the cache, and one that would fail leaves the others", async () => {
  const { estimate, evaluate, folder, mock } = await counted({ files: { 'empty/config.json': '{}' } });
  const served = `{ id: m, url: "${mock.url}" }`;
  const study = `prompts: [p.prompty]\nmodels: [${served}, ./empty]\nanswer.temperature: 1\nvary: { answer.samples: [2, 3] }`;
  writeFileSync(path.join(folder, 's.assay.yaml'), study);
  const { runs, failures, requests } = await estimate([], { name: 's.assay.yaml' });
  expect(runs.map((run) => [run.name, run.requests])).toEqual([
    ['p.prompty, m, answer.samples 2', 40],
    ['p.prompty, m, answer.samples 3', 20],
  ]);
  expect(failures.map(({ reason }) => reason)).toEqual(
    Array(2).fill(expect.stringContaining('./empty cannot be used')),
  );
  expect((await evaluate([], { name: 's.assay.yaml' })).sent.requests).toBe(requests);
});

test('nearest examples are known once their texts have been embedded', async () => {
  const settings = 'data: data.csv\nexamples: { from: train.csv, count: 2, pick: nearest }';
  const body = 'user:\n{% for example in examples %}{{ example.text }} {% endfor %}{{ text }}';
  const { estimate, evaluate } = await counted({ settings, body, files: training });
  expect((await estimate()).notes.join()).toContain('nearest examples are not known');
  await evaluate(['data.limit=8']);
  expect((await estimate()).requests).toBe(12);
  expect((await evaluate()).sent.requests).toBe(12);
  expect((await estimate()).notes.join()).not.toContain('nearest');
});

describe('a local model', () => {
  const model = `{ id: "${referenceModel('llama')}", device: cpu }`;

  test.each([
    ['scores', 'data: data.csv', 20, 0],
    ['reasons', 'data: data.csv\nanswer: { reason: 2 }', 40, 0],
    ['learns', 'data: data.csv\nlearn: { from: train.csv }', 32, 12],
    ['fits a threshold', threshold, 32, 12],
  ])('that %s has prompts and time, and no requests', async (_, settings, localPrompts, forFitting) => {
    const body = settings === threshold ? withExamples : undefined;
    const { estimate, evaluate } = await counted({ settings, body, model, files: training });
    expect(await estimate()).toMatchObject({ requests: 0, localPrompts, forFitting, seconds: null });
    await evaluate(['data.limit=10']);
    const rest = await estimate();
    expect(rest.seconds).toBeGreaterThan(0);
    const { run } = await evaluate();
    expect(rest.cachedRows).toBe(workOf(run).cached);
    expect(rest.localPrompts).toBe(
      run.ending!.measured!.reduce((total, { requests }) => total + requests, 0),
    );
    expect(run.ending!.usage).toBeUndefined();
  });

  test("counts the rows that a labelling's calibration is fitted on", async () => {
    const { host, folder } = await counted({
      settings: 'data: data.csv\nanswer: { calibrate: batch }',
      model,
      files: training,
    });
    const [file, labelling] = [path.join(folder, 'p.prompty'), path.join(folder, 'train.csv')];
    const request = {
      input: { file, text: readFileSync(file, 'utf8'), overrides: [] },
      file: labelling,
      useCache: true,
    };
    const [plan] = (await host.runDatasetJob('planLabelling', request)).plans;
    const estimate = async () =>
      (await estimatePlans([plan], { file, labelling, useCache: true }, host, quietly)).runs;
    expect(await estimate()).toMatchObject([{ rows: 12, localPrompts: 32, forFitting: 20 }]);
    await (await checkLabelling(request, host)).run(quietly);
    expect(await estimate()).toMatchObject([{ cachedRows: 12, localPrompts: 0 }]);
  });
});

test("a labelling with shares also asks about the prompt's labelled rows", async () => {
  const { host, folder, mock } = await counted({ files: training });
  const [file, labelling] = [path.join(folder, 'p.prompty'), path.join(folder, 'train.csv')];
  const input = { file, text: readFileSync(file, 'utf8'), overrides: [] };
  const request = { input, file: labelling, useCache: true, shares: true };
  const [plan] = (await host.runDatasetJob('planLabelling', request)).plans;
  const plans = [plan, ...(plan.sample && 'plans' in plan.sample ? plan.sample.plans : [])];
  const { runs } = await estimatePlans(plans, { file, labelling, useCache: true }, host, quietly);
  expect(runs.map(({ name, requests }) => [name, requests])).toEqual([
    ['train.csv', 12],
    ['data.csv', 20],
  ]);
  await (await checkLabelling(request, host)).run(quietly);
  expect(mock.requests).toHaveLength(32);
});
