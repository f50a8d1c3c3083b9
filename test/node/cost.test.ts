import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { studyJson, studyReport } from '../../src/cli/studyReport';
import { costOfRun, describeCost, dollars, spendingOf } from '../../src/core/runs/cost';
import { sizeOf } from '../../src/core/runs/measurement';
import { outcomesOf } from '../../src/core/runs/outcome';
import { summarize } from '../../src/core/runs/summary';
import { differOnlyInPrice } from '../../src/core/studies/priceEdit';
import { outlineOf } from '../../src/core/views/runView';
import { stalenessOf } from '../../src/node/staleness';
import { counted, listPrompt, price } from '../support/counted';
import { planned, promptText } from '../support/prompts';
import { dataOf } from '../support/served';

test.each([
  ['plain replies', {}],
  ['samples', { settings: 'data: data.csv\nanswer: { samples: 2 }' }],
  ['reasoning', { settings: 'data: data.csv\nanswer: { reason: 9 }' }],
  ['lists', { settings: 'data: data.csv\nanswer: { rowsPerRequest: 6 }', body: listPrompt }],
  [
    'wrong lists',
    { settings: 'data: data.csv\nanswer: { rowsPerRequest: 6 }', body: listPrompt, reply: () => '["good"]' },
  ],
  ['cross-validation', { settings: 'data: data.csv\nlearn: true' }],
])(
  'with %s, a run costs what the server charged, and 1,000 rows the same with the cache as without',
  async (_, project) => {
    const { evaluate } = await counted(project);
    const { run, bill } = await evaluate();
    const [fresh, cached] = [costOfRun(run)!, costOfRun((await evaluate()).run)!];
    expect(fresh.spent).toBeCloseTo(bill, 9);
    expect(fresh.perThousandRows).toBeCloseTo(50 * bill, 9);
    expect(cached).toEqual({ ...fresh, spent: 0 });
  },
);

test('training rows are in what a run cost, and not in the cost of further rows', async () => {
  const files = { 'train.csv': dataOf(12).replaceAll(/(nice|poor) /g, '$1 one ') };
  const plain = await (await counted()).evaluate();
  const learned = await (
    await counted({ settings: 'data: data.csv\nlearn: { from: train.csv }', files })
  ).evaluate();
  expect(learned.bill).toBeGreaterThan(plain.bill);
  expect(costOfRun(learned.run)!.spent).toBeCloseTo(learned.bill, 9);
  expect(costOfRun(learned.run)!.perThousandRows).toBe(costOfRun(plain.run)!.perThousandRows);
});

test('a cost that is not known is never taken for nothing', async () => {
  const { run, bill } = await (await counted()).evaluate();
  expect(outlineOf(run, summarize(run)).cost).toContain(`this run cost ${dollars(bill)}`);
  const usage = { requests: 20, promptTokens: null, replyTokens: null };
  const uncounted = { ...run, ending: { ...run.ending!, usage, usageOfRows: usage } };
  expect(costOfRun(uncounted)).toMatchObject({ spent: null, perThousandRows: null });
  expect(describeCost(uncounted)).toContain('not known');
  expect(spendingOf([run, uncounted, { header: run.header }])).toEqual({
    spent: expect.closeTo(bill, 9) as number,
    unknownRuns: 2,
  });
});

test('a study has a column of costs only if a run has a price, and the run that found the cache is no cheaper', async () => {
  const study = 'prompts: [p.prompty]\nanswer.temperature: 1\nvary: { answer.samples: [4, 2] }';
  const { evaluate } = await counted({ files: { 's.assay.yaml': study } });
  const { runs, bill } = await evaluate([], { name: 's.assay.yaml' });
  const outcomes = runs.map((run) => outcomesOf(run));
  expect(studyJson(outcomes).ranking.map((line) => line.costPerThousandRows)).toEqual(
    [50 * bill, 25 * bill].map((cost): unknown => expect.closeTo(cost, 6)),
  );
  expect(studyReport(outcomes)).toContain('Cost of 1,000 rows');
  expect(studyReport(outcomes)).toContain(`These runs cost ${dollars(bill)}`);
  const unpriced = await evaluate(['model.price=null'], { name: 's.assay.yaml' });
  expect(studyReport(unpriced.runs.map((run) => outcomesOf(run)))).not.toMatch(/cost/i);
});

test('a new price makes no run stale, and any other edit with it does', async () => {
  const { evaluate, folder } = await counted();
  const { runs } = await evaluate();
  const file = path.join(folder, 'p.prompty');
  const text = readFileSync(file, 'utf8');
  const isStaleWith = async (edited: string) => (
    writeFileSync(file, edited),
    (await stalenessOf(runs)) !== undefined
  );
  const cheaper = text.replace('10000,', '2,');
  expect(await isStaleWith(cheaper)).toBe(false);
  expect(await isStaleWith(text.replace(`, ${price}`, ''))).toBe(false);
  expect(await isStaleWith(cheaper.replace('id: m', 'id: n'))).toBe(true);
  expect(await isStaleWith(`${cheaper}Be brief.`)).toBe(true);
});

test.each([
  ['models:\n  - id: m\n', 'models:\n  - id: m\n    price: { input: 1, output: 2 } # January\n', true],
  ['name: s\nmodel.price.input: 1', 'name: s\nmodel.price.input: 2', true],
  ['data: { where: { price: 1 } }', 'data: { where: { price: 2 } }', false],
  ['model: { request: { price: 1 } }', 'model: { request: { price: 2 } }', false],
  ['model.price.input: 1', 'model.price.input: [', false],
])('a study that was %j and is %j has only a new price: %s', (before, after, expected) => {
  expect(differOnlyInPrice('s.assay.yaml', before, after)).toBe(expected);
});

test.each([
  [
    '{ id: m, url: "http://localhost/v1", price: { input: $1, output: 2 } }',
    'model.price.input must be the dollars',
  ],
  ['{ id: m, url: "http://localhost/v1", price: { input: 1 } }', 'model.price.output'],
  ['{ id: a/b, price: { input: 1, output: 2 } }', 'model.price is not a setting of a local model'],
])('the model %s is refused', async (model, message) => {
  expect((await planned({ prompt: promptText(undefined, undefined, model) })).messages.join()).toContain(
    message,
  );
});

test('money keeps two digits that count', () => {
  expect([0, 0.000_004_26, 0.0996, 0.126, 12.3, 1234.567, null].map(dollars)).toEqual([
    '$0',
    '$0.0000043',
    '$0.10',
    '$0.13',
    '$12.30',
    '$1,234.57',
    '–',
  ]);
});

test("a prompt's size follows its bytes in any script", () => {
  const sizeWith = (content: string) => sizeOf([{ role: 'user', content }]);
  for (const text of ['plain', 'привет', '你好', '🙂'])
    expect(sizeWith(text) - sizeWith('')).toBe(Buffer.byteLength(text));
});
