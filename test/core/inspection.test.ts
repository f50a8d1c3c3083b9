import { expect, test } from 'vitest';
import { describeFaults, describeSize } from '../../src/core/inspection/describe';
import type { Inspection } from '../../src/core/inspection/inspect';
import { inspected } from '../support/inspections';
import { promptText } from '../support/prompts';

const sound = Array.from({ length: 60 }, (_, i) => `Row number ${i},${i % 3 ? 'good' : 'bad'}\n`).join('');
const dataWith = (rows: string) => ({ 'data.csv': `text,label\n${rows}\n${sound}` });
const countsOf = ({ labels }: Inspection) =>
  Object.fromEntries(labels.map(({ name, rows }) => [name, rows.total]));
const listed = promptText('data: data.csv\nlabels: [good, bad]');

test.each([
  ['no label of the prompt', 'godo', listed],
  ['two labels', '"[""good"", ""bad""]"', listed],
  ['two labels, in a file by itself', '"[""good"", ""bad""]"', undefined],
  ['an object', '"{""label"": ""good""}"', undefined],
])('a gold cell that is %s is set aside, and the other rows are counted', async (_, cell, prompt) => {
  const inspection = await inspected(dataWith(`Odd,${cell}\nBlank,`), { prompt });
  expect(countsOf(inspection)).toEqual({ good: 40, bad: 20 });
  expect(describeSize(inspection)).toBe('62 rows read, 1 without gold, 1 with wrong gold, 60 to evaluate');
  expect(inspection.unlabelled).toMatchObject({
    wrongGold: { items: [{ line: 2, text: 'Odd' }] },
    withoutGold: { items: [{ line: 3, text: 'Blank', gold: null }] },
  });
  expect(inspection.faults).toMatchObject([{ place: { line: 2 } }]);
});

test('a doubtful value in a prompt without labels is counted as written, and noted once', async () => {
  const inspection = await inspected(dataWith('Odd,godo'), { prompt: promptText() });
  expect(countsOf(inspection)).toEqual({ good: 40, bad: 20, godo: 1 });
  expect(describeFaults(inspection)).toEqual([expect.stringMatching(/^On line 2: .*"good" mistyped/)]);
});

test('every wrong row is listed, though only some values have a note', async () => {
  const rows = Array.from({ length: 15 }, (_, i) => `Odd,other ${i}`).join('\n');
  expect((await inspected(dataWith(rows), { prompt: listed })).unlabelled.wrongGold.total).toBe(15);
});

test("a fault in the examples' file leaves the counts, and the template still chooses the text", async () => {
  const data =
    'text,title,label\nA long text with many words in it,Same,good\nAnother long text of words,Same,bad\n';
  const body = '{% for e in examples %}{{ e.title }} {{ e.expected }}{% endfor %}\nuser:\n{{ title }}';
  const inspection = await inspected(
    { 'data.csv': data, 'train.csv': 'title,label\nx,godo\n' },
    { prompt: promptText('data: data.csv\nexamples: train.csv', body) },
  );
  expect([countsOf(inspection), inspection.repeats.conflicts.total]).toEqual([{ good: 1, bad: 1 }, 1]);
  expect(describeFaults(inspection)).toEqual([expect.stringMatching(/^On line 2 of train\.csv: /)]);
});

test('a column of several labels a row gets no counts, since none would be true', async () => {
  const rows = ['["a","b"]', '["b","c"]', '["a"]'].map((label, i) => `{"text":"t${i}","label":${label}}`);
  await expect(inspected({ 'd.jsonl': rows.join('\n') })).rejects.toThrow('multiple labels');
});

test('a list gives as much of itself as is asked for by its key', async () => {
  const files = {
    'data.csv': `text,label\n${Array.from({ length: 140 }, (_, i) => `Text ${i >> 1},${'ab'[i % 2]!}\n`).join('')}`,
  };
  const { conflicts } = (await inspected(files)).repeats;
  expect([conflicts.total, conflicts.items.length]).toEqual([70, 50]);
  const { repeats } = await inspected(files, { extents: { [conflicts.key]: 70 } });
  expect(repeats.conflicts.items.at(-1)!.items).toMatchObject([
    { line: 140, gold: 'a' },
    { line: 141, gold: 'b' },
  ]);
  expect(repeats.commonest.items).toHaveLength(50);
});
