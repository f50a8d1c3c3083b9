import { readFileSync } from 'node:fs';
import path from 'node:path';
import { range } from 'd3-array';
import { expect, test } from 'vitest';
import type { RowJson } from '../../src/cli/json';
import { RunExplorer } from '../../src/core/views/explorer';
import { firstQuery } from '../../src/core/views/resultsPage';
import { RunStore } from '../../src/node/store/runStore';
import { assay, evalJson } from '../support/cli';
import { counted } from '../support/counted';
import { csvOf } from '../support/evidence';
import type { MockRequest } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';

// A quarter of the rows give no clue.
const data = csvOf(
  'text,label',
  range(20).map((i) => [`${i % 4 ? ['good', 'poor'][i % 2]! : 'so so'} ${i}`, ['yes', 'no'][i % 2]]),
);
const examples = csvOf('text,label', [
  ['one', 'yes'],
  ['two', 'no'],
]);
const stable = async (folder: string, ...flags: string[]) => {
  const json = await evalJson(folder, ['--stability', ...flags]);
  return {
    json,
    flipped: Object.fromEntries(json.stability!.map(({ change, flipped }) => [change, flipped])),
  };
};

/** Without a clue, it gives the first label that the system message names. */
function byFirstLabel({ said, body }: MockRequest): string {
  return said.startsWith('good')
    ? 'yes'
    : /^p..r/.test(said)
      ? 'no'
      : (/yes|no/.exec(body.messages[0]!.content)?.[0] ?? '');
}

test.each(['{{ labels | join(", ") }}', 'yes or no'])(
  'with the labels as %s, their order flips the rows that it decides',
  async (list) => {
    const body = `system:\nSay ${list}.\n{% for one in examples %}\nuser:\n{{ one.text }}\nassistant:\n{{ one.expected }}\n{% endfor %}\nuser:\n{{ text }}`;
    const settings = 'data: data.csv\nlabels: [yes, no]\nexamples: { from: examples.csv, perLabel: 1 }';
    const { folder, mock } = await counted({
      settings,
      body,
      files: { 'data.csv': data, 'examples.csv': examples },
      reply: byFirstLabel,
    });
    const dry = await assay(folder, ['eval', 'p.prompty', '--stability', '--dry-run', '--json']);
    const { json, flipped } = await stable(folder, '--rows', 'rows.jsonl');
    // No swap inside "good" or "poor" changes the word, and so no row has a typo.
    expect(flipped).toEqual({ labelOrder: 0.25, exampleOrder: 0 });
    expect(json.stabilitySkipped).toMatchObject([{ change: 'typos' }]);
    expect([json.accuracy, json.stability![0]!.metricValue, json.computed]).toEqual([1, 0.75, 20]);
    expect(JSON.parse(dry.stdout)).toMatchObject({ requests: json.usage!.requests });
    const orders = mock.requests
      .filter(({ said }) => said === 'poor 1')
      .map(({ body: sent }) => sent.messages.slice(1, -1).map(({ content }) => content));
    expect(orders[2]).toEqual([...orders[0]!.slice(2), ...orders[0]!.slice(0, 2)]);

    const rows = readFileSync(path.join(folder, 'rows.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as RowJson);
    expect(rows.flatMap(({ line, flippedBy }) => (flippedBy!.length ? line : []))).toEqual([
      2, 6, 10, 14, 18,
    ]);
    const run = await new RunStore(path.join(folder, '.assay')).read(json.id);
    const view = new RunExplorer(run).view({
      ...firstQuery,
      order: 'file',
      narrowing: { flippedBy: 'labelOrder' },
    });
    expect(view.rows.map(({ line, flip }) => [line, flip?.predicted])).toEqual(
      [2, 6, 10, 14, 18].map((line) => [line, 'no']),
    );
    expect((await assay(folder, ['report', json.id])).stdout).toContain(
      '| Labels in reverse order | 25.0% |',
    );
    expect(
      (await assay(folder, ['eval', 'p.prompty', '--stability', '--max', 'stability.labelOrder.flipped=0.2']))
        .status,
    ).toBe(1);
  },
);

test('typos flip a model that needs the exact word, and labels that are picked by place are not reordered', async () => {
  const rows = csvOf(
    'text,label',
    range(10).map((i) => [`${i % 2 ? 'awful' : 'lovely'} ${i}`, ['yes', 'no'][i % 2]]),
  );
  const body = 'system:\nSay {{ labels[0] }} or else {{ labels[1] }}.\nuser:\n{{ text }}';
  const { folder } = await counted({
    settings: 'data: data.csv',
    body,
    files: { 'data.csv': rows },
    reply: ({ said }) => (said.includes('lovely') ? 'yes' : 'no'),
  });
  const { json, flipped } = await stable(folder);
  expect(flipped).toEqual({ typos: 0.5 });
  expect(json.stabilitySkipped![0]!.reason).toContain('by their place');
});

test.each([
  ['always picks the first', () => 'A', 1, 0.5],
  ['is fair', ({ said }: MockRequest) => (said.startsWith('ok') ? 'A' : 'B'), 0, 1],
])('a judge that %s', async (_, reply, share, accuracy) => {
  const rows = csvOf(
    'one,two,label',
    range(10).map((i) => (i % 2 ? [`ok ${i}`, 'bad', 'A'] : ['bad', `ok ${i}`, 'B'])),
  );
  const { folder } = await counted({
    settings: 'data: data.csv\npair: [one, two]',
    body: 'user:\n{{ one }} / {{ two }}',
    files: { 'data.csv': rows },
    reply,
  });
  expect((await stable(folder)).json.stability).toMatchObject([{ change: 'swap', flipped: share, accuracy }]);
  const typo = await assay(folder, ['eval', 'p.prompty', '--set', 'pair=[one, tow]']);
  expect([typo.status, typo.stderr]).toEqual([2, expect.stringContaining('Did you mean "two"?')]);
});

test('a model that samples is also asked again with no change', async () => {
  let asked = 0;
  const { folder } = await counted({
    settings: 'data: data.csv\nanswer: { temperature: 1 }',
    files: { 'data.csv': data },
    reply: ({ said }) => (said.includes('so so') && ++asked <= 5 ? 'no' : 'yes'),
  });
  expect((await stable(folder)).flipped).toMatchObject({ none: 0.25 });
});

test.each([
  ['', ['labelOrder', 'typos']],
  ['answer: { calibrate: batch }', ['labelOrder', 'typos']],
  ['task: multiple', ['labelOrder', 'typos']],
  ['task: text\nanswer: { maxTokens: 2 }', ['typos']],
])('a local model with %j keeps its own figures', async (settings, changes) => {
  const body = `user:\n${settings.includes('text') ? '' : '{{ labels | join(", ") }} '}{{ text }}`;
  const rows = csvOf(
    'text,label',
    range(6).map((i) => [`Another row ${i}`, 'ab'[i % 2]]),
  );
  const folder = scratchFolder({
    'p.prompty': promptText(`data: data.csv\n${settings}`, body, JSON.stringify(referenceModel('llama'))),
    'data.csv': rows,
  });
  const [plain, { json, flipped }] = [await evalJson(folder), await stable(folder)];
  expect(Object.keys(flipped)).toEqual(changes);
  expect([json.accuracy, json.computed]).toEqual([plain.accuracy, 0]);
});

test('a column of predictions cannot be checked', async () => {
  const folder = scratchFolder({
    'p.prompty': promptText('data: data.csv\nmodel: { column: guess }'),
    'data.csv': 'text,label,guess\nx,a,a\ny,b,a\n',
  });
  expect(await assay(folder, ['eval', 'p.prompty', '--stability'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot answer again') as string,
  });
});
