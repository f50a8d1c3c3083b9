import { expect, test } from 'vitest';
import { isCorrectable } from '../../src/core/correction/cellToCorrect';
import { spliced } from '../../src/core/source';
import { planCorrection } from '../../src/node/datasets/cellEdit';
import { columnRun } from '../support/runs';

const multiple = 'task: multiple\nlabels: [a, b, c]';
const fields =
  'fields: { team: { labels: [a, b] }, order: { task: text }, tags: { task: multiple, labels: [x, y] } }';
const csv = (columns: string, ...rows: string[]) =>
  `text,guess,${columns}\n${rows.map((cells, i) => `row ${i},a,${cells}\n`).join('')}`;
const jsonl = (...rows: string[]) =>
  rows.map((cells, i) => `{"text": "row ${i}", "guess": "a", ${cells}}\n`).join('');

async function firstRowOf(text: string, settings: string, data = '') {
  const file = text.startsWith('{') ? 'd.jsonl' : 'd.csv';
  const run = await columnRun('', `data: { file: ${file}, ${data} }\n${settings}`, { [file]: text });
  return { run, row: run.rows.find(({ index }) => index === 0)! };
}

async function corrected(text: string, settings: string, value: unknown, data?: string) {
  const { run, row } = await firstRowOf(text, settings, data);
  const label = typeof value === 'string' ? value : JSON.stringify(value);
  const plan = await planCorrection(run, { id: row.id, gold: row.gold, label, text });
  return 'splice' in plan ? spliced(text, plan.splice) : plan.values;
}

// What changes is between « and », with its new text after the arrow.
test.each<[string, string, string, unknown, string?]>([
  ['semicolons', csv('label', '«a→a;c»', 'b;c'), multiple, ['a', 'c']],
  ["doccano's marks", csv('label', '«a#b→b#c»', 'b'), multiple, ['b', 'c']],
  ['commas, which need quotes', csv('label', '«a→"a,c"»', '"b,c"'), multiple, ['a', 'c']],
  ['no labels, which is not a blank', csv('label', '«a→[]»', 'b;c'), multiple, []],
  ['separators beside an empty list', csv('label', '«a→a;c»', 'b;c', '[]'), multiple, ['a', 'c']],
  ["the file's spelling", csv('label', '«A→A|B»', 'B|C'), multiple, ['a', 'b']],
  [
    'relabelled numbers',
    jsonl('"label": «[0]→[0,2]»', '"label": [2]'),
    multiple,
    ['a', 'c'],
    'relabel: { 0: a, 1: b, 2: c }',
  ],
  ['a JSON list', jsonl('"label": «["a"]→["a","c"]», "n": 1', '"label": []'), multiple, ['a', 'c']],
  ['a JSON list of no labels', jsonl('"label": «["a"]→[]»', '"label": ["b"]'), multiple, []],
  ['a JSON text', jsonl('"label": «"a"→"a;c"»', '"label": "b;c"'), multiple, ['a', 'c']],
  ['a vector', jsonl('"label": «[1,0,0]→[0,1,1]»', '"label": [1,1,0]'), multiple, ['b', 'c']],
  [
    'a vector of truth values',
    jsonl('"label": «[true,false,false]→[false,true,true]»'),
    multiple,
    ['b', 'c'],
  ],
  ['columns', csv('a,n,b,c', '«1,7,0→0,7,1»,1', '0,1,1,0'), multiple, ['b', 'c'], 'label: [a, b, c]'],
  ['columns of crosses', csv('a,b,c', '«x,,→,x,x»', ',x,'), multiple, ['b', 'c'], 'label: [a, b, c]'],
  [
    'JSON truth values',
    jsonl('"a": «true, "b": false→false, "b": true», "c": false'),
    multiple,
    ['b'],
    'label: [a, b, c]',
  ],
  ['a value', csv('label', '«X1→"Y, 2"»', 'X2'), 'task: text', 'Y, 2'],
  ['no value', csv('label', '«X1→»', 'X2'), 'task: text', ''],
  ['a blank', csv('label', '«→X1»', 'X2'), 'task: text', 'X1'],
  ['a JSON null', jsonl('"label": «null→"X1"»', '"label": "X2"'), 'task: text', 'X1'],
  ['digits in a JSON text', jsonl('"label": «"X1"→"007"»'), 'task: text', '007'],
  ['a JSON number that becomes a text', jsonl('"label": «17→"A-17"»'), 'task: text', 'A-17'],
  [
    'one field',
    csv('team,order,tags', 'A,«X1→X2», y;x'),
    fields,
    { order: 'X2', tags: ['x', 'y'], team: 'a' },
  ],
  [
    'every field',
    csv('team,order,tags', '«a,X1,x→b,,x;y»', 'b,,x;y'),
    fields,
    { order: '', tags: ['x', 'y'], team: 'b' },
  ],
  [
    'JSON fields',
    jsonl('"team": «"a", "order": null, "tags": []→"b", "order": "X1", "tags": ["y"]»'),
    fields,
    { order: 'X1', tags: ['y'], team: 'b' },
  ],
])('a correction is written in the form of the file: %s', async (_, marked, settings, value, data) => {
  const [before, after] = ['$1', '$2'].map((side) => marked.replace(/«(.*)→(.*)»/, side));
  const tight = (text: unknown) => String(text).replace(/\[.*?\]/g, (list) => list.replaceAll(', ', ','));
  expect(tight(await corrected(before!, settings, value, data))).toBe(after);
});

test('gold that the file cannot hold is refused', async () => {
  await expect(corrected(csv('a,b,c', 'x,,', ',x,'), multiple, [], 'label: [a, b, c]')).rejects.toThrow(
    /Nothing was corrected.*line 2/,
  );
});

test.each<[string, string, string?]>([
  [jsonl('"label": [["a"], ["a", "b"], ["a"]]'), multiple],
  [csv('one,two', 'X1,X1'), 'task: text', 'label: [one, two]'],
  [csv('one,two', 'a,a'), 'fields: { team: { label: [one, two], labels: [a, b] } }'],
])("several raters' gold is not offered for correction: %j", async (text, settings, data) => {
  const { run, row } = await firstRowOf(text, settings, data);
  expect(isCorrectable(run.header, row)).toBe(false);
});
