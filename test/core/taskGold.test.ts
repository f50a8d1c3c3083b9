import { describe, expect, test } from 'vitest';
import { planned, planOf, promptText } from '../support/prompts';

/** A CSV file of these gold cells, or JSON Lines of these values. With `columns`, each is a row's cells. */
interface Gold {
  cells?: string[];
  values?: unknown[];
  columns?: string;
  data?: string;
  settings?: string;
}

function setupOf({ cells = [], values, columns, data = '', settings = '' }: Gold) {
  const rows = cells.map((cell, i) => `row ${i},${columns ? cell : `"${cell.replaceAll('"', '""')}"`}\n`);
  const file = values ? 'data.jsonl' : 'data.csv';
  const text = values
    ? values.map((label, i) => `${JSON.stringify({ text: `row ${i}`, label })}\n`).join('')
    : `text,${columns ?? 'label'}\n${rows.join('')}`;
  return { prompt: promptText(`data: { file: ${file}, ${data} }\n${settings}`), files: { [file]: text } };
}

/** Each row's gold, with "-" for a row that is left out. */
async function goldOf(gold: Gold, task: string) {
  const { rows } = await planOf(setupOf({ ...gold, settings: `task: ${task}\n${gold.settings ?? ''}` }));
  return (gold.values ?? gold.cells!).map((_, i) => {
    const found = rows.find(({ cells }) => cells.includes(`row ${i}`))?.gold;
    return found === undefined
      ? '-'
      : task === 'multiple'
        ? (JSON.parse(found) as string[]).join('+')
        : found;
  });
}

const abc = 'labels: [a, b, c]';
const byColumn = { columns: 'a,b,c', data: 'label: [a, b, c]' };

test.each<[string, Gold, string[]]>([
  ['lists', { values: [['b', 'a'], ['a', 'a'], [], null, 'b'] }, ['a+b', 'a', '', '-', 'b']],
  ['lists in cells', { cells: ['["a", "b"]', "['b']", '[]', ''] }, ['a+b', 'b', '', '-']],
  ['commas', { cells: ['a, b', 'b,', '[]', ' '] }, ['a+b', 'b', '', '-']],
  ['semicolons', { cells: ['a;b', 'B', 'b'] }, ['a+b', 'b', 'b']],
  ['bars', { cells: ['a|b', 'a | c'] }, ['a+b', 'a+c']],
  ['lines', { cells: ['a\nb', 'a'] }, ['a+b', 'a']],
  ["doccano's marks", { cells: ['a#b', 'c', 'b#c#a'] }, ['a+b', 'c', 'a+b+c']],
  ['a given separator', { cells: ['a, b/c', 'c'], data: 'separator: /' }, ['a, b+c', 'c']],
  [
    'a label with a comma',
    { cells: ['x, y;z', 'x, y'], settings: 'labels: ["x, y", z]' },
    ['x, y+z', 'x, y'],
  ],
  ['a label with a mark', { cells: ['C#,Java', 'C#'], settings: 'labels: ["C#", Java]' }, ['C#+Java', 'C#']],
  ['label numbers', { values: [[0, 1], [2], [0], []] }, ['0+1', '2', '0', '']],
  ['label numbers up to 1', { values: [[0, 1], [1, 0], [1]] }, ['0+1', '0+1', '1']],
  ['label numbers in cells', { cells: ['0,1', '27', '1'] }, ['0+1', '27', '1']],
  [
    'relabelled numbers',
    { values: [[0, 2], [1], [3]], data: 'relabel: { 0: a, 1: b, 2: a, 3: "" }' },
    ['a', 'b', ''],
  ],
  ['a value that means no gold', { cells: ['a,b', 'N/A'], data: 'relabel: { N/A: "" }' }, ['a+b', '-']],
  ['vectors', { cells: ['[1,0,1]', '[0,0,0]', '[0,1,0]', ''], settings: abc }, ['a+c', '', 'b', '-']],
  ['vectors without names', { cells: ['[1,0,1]', '[0,1,0]'] }, ['0+2', '1']],
  ['vectors of two', { cells: ['[0,1]', '[1,1]', '[0,0]'], settings: 'labels: [b, a]' }, ['a', 'a+b', '']],
  ['vectors as NumPy prints them', { cells: ['[1. 0. 1.]', '[0 1 0]'], settings: abc }, ['a+c', 'b']],
  ['vectors of truth values', { values: [[true, false, true]], settings: abc }, ['a+c']],
  ['vectors without brackets', { cells: ['1,0,1', '0,1,0'], settings: abc }, ['a+c', 'b']],
  ['relabelled places', { cells: ['[1,0,1]', '[0,1,0]'], data: 'relabel: { 0: a, 1: b, 2: a }' }, ['a', 'b']],
  ['columns', { ...byColumn, cells: ['1,0,1', '0,0,0', ',,', '0,1.0,0'] }, ['a+c', '', '-', 'b']],
  ['columns of words', { ...byColumn, cells: ['True,False,False', 'no,yes,no'] }, ['a', 'b']],
  ['columns of crosses', { ...byColumn, cells: ['x,,X', ',x,'] }, ['a+c', 'b']],
  [
    'raters, label by label',
    { cells: ['[["a","b"],["a"],["a","b","c"]]', '[["a"],["b"],["c"]]'] },
    ['a+b', ''],
  ],
  [
    'raters who tie on a label',
    { cells: ['[["a","b"],["a"]]', '[["b"],["b"]]', '[["a"],null]'] },
    ['-', 'b', 'a'],
  ],
  ['raters with vectors', { cells: ['[[1,0,1],[1,1,0],[1,0,1]]'], settings: abc }, ['a+c']],
])('several labels are read from %s', async (_, gold, expected) => {
  expect(await goldOf(gold, 'multiple')).toEqual(expected);
});

test.each<[string, string, Gold, string[]]>([
  ['single', 'one-hot lists', { cells: ['[0,0,1]', '[1,0,0]', ''], settings: abc }, ['c', 'a', '-']],
  ['single', 'one-hot lists without names', { cells: ['[0,0,1]', '[1,0,0]', '[0,1,0]'] }, ['2', '0', '1']],
  ['single', 'one-hot columns', { ...byColumn, cells: ['0,0,1', '1,0,0', '0,1,0'] }, ['c', 'a', 'b']],
  ['single', 'raters who say 0 or 1', { ...byColumn, cells: ['0,0,1', '1,1,0', '1,1,1'] }, ['0', '1', '1']],
  ['graded', 'numbers as pandas saves them', { cells: ['0.0', '2.0', '', '1.0'] }, ['0', '2', '-', '1']],
  ['text', 'values and blanks', { cells: [' A-1 ', '', 'None', 'a, b'] }, ['A-1', '', '', 'a, b']],
  ['text', 'JSON', { values: ['007', 12, null] }, ['007', '12', '']],
  ['text', 'raters', { ...byColumn, cells: ['X1,x1,y', 'x,y,z', ',,x'] }, ['X1', '-', '']],
])('the gold of %s is read from %s', async (task, _, gold, expected) => {
  expect(await goldOf(gold, task)).toEqual(expected);
});

test('raters with a row each vote on each label', async () => {
  const { rows, header } = await planOf({
    prompt: promptText('data: { file: data.csv, item: text }\ntask: multiple'),
    data: 'text,label\nx,a;b\nx,a\nx,b;a;c\ny,a\ny,b\n',
  });
  expect([rows.map(({ gold }) => gold), header.counts.tied]).toEqual([['["a","b"]'], 1]);
});

test('a row has gold only if every field has, and a blank text is a value', async () => {
  const { rows, header } = await planOf(
    setupOf({
      columns: 'queue,order,tags',
      cells: ['a,X1,x;y', 'b,,[]', ',X2,x', 'a,X3,'],
      settings:
        'fields: { team: { label: queue }, order: { task: text }, tags: { task: multiple }, why: { label: [] } }',
    }),
  );
  expect(rows.sort((a, b) => a.index - b.index).map(({ gold }): unknown => JSON.parse(gold))).toEqual([
    { team: 'a', order: 'X1', tags: ['x', 'y'] },
    { team: 'b', order: '', tags: [] },
  ]);
  expect(header.counts.withoutGold).toBe(2);
});

describe('a clear message', () => {
  const messagesOf = async (gold: Gold) => {
    const { plans, messages } = await planned(setupOf(gold));
    expect(plans.length).toBe(0);
    return messages.join('\n');
  };
  const multiple = `task: multiple\n${abc}`;

  test.each<[Gold, RegExp]>([
    [{ cells: ['a,b', 'a,d'], settings: multiple }, /data.csv:3.*"d"/],
    [{ cells: ['a,b', 'a;c'], settings: 'task: multiple' }, /both "," and ";".*data.separator/],
    [{ cells: ['[1,0,1]', '[1,0,0,1]'], settings: multiple }, /data.csv:3.*4 zeros and ones/],
    [{ cells: ['[1,0,1,0]', '[1,0,0,1]'], settings: multiple }, /4 zeros and ones a row.*3 labels/],
    [{ cells: ['[1,0,1]', '[0,2,0]'], settings: multiple }, /"2"/],
    [{ ...byColumn, cells: ['1,0,1', '0,2,0'], settings: multiple }, /data.csv:3.*"b" has "2"/],
    [{ ...byColumn, cells: ['1,0,1', '0,,0'], settings: multiple }, /data.csv:3.*"b" has no value/],
    [{ cells: ['[1,0,1]', '[0,1,0]', '[0,0,0]'], settings: abc }, /task: multiple/],
    [{ cells: ['a#b', 'a', 'b', 'a#b', 'b#c', 'c'] }, /task: multiple/],
    [{ cells: ['low', 'high', 'mid'], settings: 'task: graded' }, /order of the grades cannot be told/],
    [{ cells: ['1', '2'], settings: 'task: graded\nlabels: [1, 3, 2]' }, /not in order/],
    [{ values: ['x', ['y', 'z']], settings: 'task: text' }, /data.jsonl:2.*one value a row/],
    [{ columns: 'order', cells: ['X1', 'X2', 'X3', 'X4'], settings: 'fields: { order: {} }' }, /task: text/],
    [
      { columns: 'team', cells: ['a', 'd'], settings: 'fields: { team: { labels: [a, b] } }' },
      /data.csv:3.*"d"/,
    ],
  ])('is given for the gold %j', async (gold, message) => {
    expect(await messagesOf(gold)).toMatch(message);
  });

  const fields = 'fields: { team: { label: label } }';
  test.each<[string, RegExp]>([
    ['task: multi', /multiple/],
    ['task: text\nlabels: [a, b]', /no labels/],
    ['task: text\npositive: a', /positive/],
    ['task: text\nmetric: macroF1', /macroF1|macro F1/],
    ['task: multiple\nmetric: kappa', /kappa/],
    ['task: multiple\nmetric: recall', /positive/],
    [`${fields}\nmetric: macroF1`, /macroF1|macro F1/],
    [`${fields}\ntask: multiple`, /task is for a reply with one answer/],
    [`${fields}\nlabels: [a, b]`, /labels is for a reply with one answer/],
    ['fields: { lable: {} }', /no column "lable".*"label"/],
    ['fields: { why: { label: [] } }', /nothing to measure/],
    ['task: multiple\nanswer: { unparsed: a }', /answer.unparsed is for a task with one label/],
    ['task: multiple\nanswer: { calibrate: batch }', /answer.threshold: best/],
    ['task: text\nanswer: { mode: score }', /has to be written/],
    [`${fields}\nanswer: { reason: 20 }`, /put a first field for it/],
    ['answer: { reason: 20, samples: 3 }', /does not go with answer.reason/],
    ['answer: { threshold: 0.3 }', /positive: b/],
    ['task: text\nanswer: { threshold: 0.3 }', /this task has none/],
    ...['1.5', '95%', 'good', '{}', '[0.5]', '{ recall: 95 }', '{ recall: 0.9, precision: 0.9 }'].map(
      (rule): [string, RegExp] => [`positive: a\nanswer: { threshold: ${rule} }`, /threshold.*must be/],
    ),
    ['positive: a\nanswer: { threshold: { recal: 0.9 } }', /"recal".*"recall"/],
    ['positive: a\nanswer: { threshold: { b: 0.9 } }', /cannot have "b"/],
    ['task: multiple\nanswer: { threshold: 0.3, mode: generate }', /needs each label's probability/],
    ['positive: a\nanswer: { threshold: 0.3 }\nmodel: { column: text }', /probability|no effect|not for/],
    ['task: text\nunsure: { below: 0.5 }', /needs a confidence.*answer.samples/],
    ['unsure: { below: 80 }', /unsure.below/],
  ])('is given for %j', async (settings, message) => {
    expect(await messagesOf({ cells: ['a', 'b'], settings })).toMatch(message);
  });

  test('is given for a separator where a row has one label', async () => {
    expect(await messagesOf({ cells: ['a', 'b'], data: 'separator: ";"' })).toMatch(/Set task: multiple/);
  });
});
