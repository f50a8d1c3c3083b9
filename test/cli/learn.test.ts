import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { seededOrder } from '../../src/core/data/hash';
import { assay, evalJson } from '../support/cli';
import { startMockServer } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';

const topics = {
  food: ['soup', 'pizza', 'bread', 'cheese', 'salad'],
  travel: ['flight', 'train', 'airport', 'luggage', 'ticket'],
};
const verdicts = ['was late', 'was fine', 'cost too much', 'was the best', 'let us down', 'is hard to find'];
const rows = Object.entries(topics).flatMap(([label, things]) =>
  things.flatMap((thing) => verdicts.map((verdict) => [`The ${thing} ${verdict}`, label])),
);
const csv = (some: string[][]) => ['text,label', ...some.map((row) => row.join())].join('\n');
const project = (data: string) =>
  scratchFolder({
    'data.csv': data,
    'p.prompty': promptText(
      'data: data.csv\nlearn: true',
      undefined,
      JSON.stringify(referenceModel('llama')),
    ),
  });

test('a readout makes a classifier of a model that is none, and a corrected label or other folds compute nothing', async () => {
  const folder = project(csv(rows));
  const first = await evalJson(folder);
  expect(first).toMatchObject({ computed: 60, calibration: null, learning: { checkedRows: 60 } });
  expect(first.accuracy).toBeGreaterThan(0.9);

  writeFileSync(path.join(folder, 'data.csv'), csv(rows.with(0, [rows[0]![0]!, 'travel'])));
  const { stdout } = await assay(folder, ['eval', 'p.prompty']);
  expect(stdout).toMatch(
    /0 computed[^]*the rows that the readout learned from[^]*Cross-validated on 60 rows of data.csv, in 5 folds/,
  );
  expect(await evalJson(folder, ['--set', 'learn.seed=1'])).toMatchObject({ computed: 0 });

  const readouts = path.join(folder, '.assay', 'readouts');
  const before = await evalJson(folder);
  for (const name of readdirSync(readouts)) writeFileSync(path.join(readouts, name), 'damaged');
  expect(await evalJson(folder)).toMatchObject({
    computed: 0,
    confusion: before.confusion,
    learning: before.learning,
  });
  await assay(folder, ['store', 'prune', '--cache']);
  expect(readdirSync(path.join(folder, '.assay')).filter((name) => /states|readouts/.test(name))).toEqual([]);
});

test('with shuffled gold it stays at chance, even if every text is there twice', async () => {
  const shuffled = seededOrder(rows, 1, ([text]) => text!).map(([text], i) => [
    text!,
    i % 2 ? 'food' : 'travel',
  ]);
  const { accuracyInterval, groups } = await evalJson(project(csv([...shuffled, ...shuffled])));
  expect(groups).toBe(60);
  expect(accuracyInterval![0]).toBeLessThan(0.5);
});

test('with a server it learns from the answers, even where they are the wrong way round', async () => {
  const mock = await startMockServer(({ said }) => (Number(/\d+/.exec(said)![0]) % 2 ? 'even' : 'odd'));
  onTestFinished(() => mock.close());
  const folder = project(
    csv(Array.from({ length: 60 }, (_, i) => [`Row ${i * 37}`, i % 2 ? 'odd' : 'even'])),
  );
  const { accuracy, usage } = await evalJson(folder, ['--set', `model={ id: m, url: "${mock.url}" }`]);
  expect([accuracy, usage!.requests, mock.requests.length]).toEqual([1, 60, 60]);
});

test('on another file, the rows that it learned from are left out', async () => {
  const folder = project(csv(rows.filter((_, i) => i % 3)));
  writeFileSync(path.join(folder, 'all.csv'), csv(rows));
  expect(await evalJson(folder, ['--data', 'all.csv'])).toMatchObject({ rows: 20, training: 40 });
});

test('so are their groups, where a flag names the group column', async () => {
  const grouped = (some: string[][]) =>
    ['text,label,thing', ...some.map((row) => [...row, row[0]!.split(' ')[1]].join())].join('\n');
  const folder = project(
    grouped(rows.filter(([text]) => /soup|pizza|flight|train/.test(text!) && /was/.test(text!))),
  );
  writeFileSync(path.join(folder, 'all.csv'), grouped(rows));
  const flags = ['--data', 'all.csv', '--set', 'data.group=thing', '--set', 'model={ baseline: embedding }'];
  expect(await evalJson(folder, flags)).toMatchObject({ rows: 36, training: 24 });
});
