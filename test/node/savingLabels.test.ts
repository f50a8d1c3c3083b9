import {
  appendFileSync,
  chmodSync,
  lstatSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planLabels } from '../../src/api/labelRowJobs';
import { startLabelling } from '../support/labelRows';

const labels = 'labels: [a, "b, c"]';
const plain = () => startLabelling('d.csv', 'text,label\none,\ntwo,\n', `data: d.csv\n${labels}`);

describe('only the gold cells change', () => {
  test.each([
    ['one column', 'text\none\n"two, 2"\n', 'text,label\none,a\n"two, 2","b, c"\n'],
    [
      'mixed line ends, and no last one',
      '\uFEFFtext\r\none\nthree\r\n\r\ntwo',
      '\uFEFFtext,label\r\none,a\nthree,\r\n\r\ntwo,"b, c"',
    ],
    [
      'a blank column in the middle',
      'id,label,text\n1,,one\n2,"",two\n',
      'id,label,text\n1,a,one\n2,"b, c",two\n',
    ],
    [
      'every cell in quotes',
      '"text"\n"one"\n"two"\n"x"\n',
      '"text","label"\n"one","a"\n"two","b, c"\n"x",""\n',
    ],
    [
      'semicolons under a title',
      'My own notes\n\nid;text\n1;one\n2;"two\n;"\n',
      'My own notes\n\nid;text;label\n1;one;a\n2;"two\n;";b, c\n',
    ],
    [
      'spaces after commas',
      'id, text\n1, one\n2, "two,"\n',
      'id, text, label\n1, one, a\n2, "two,", "b, c"\n',
    ],
    [
      'a delimiter that ends some lines',
      'id,text,\n1,one\n2,two,\n',
      'id,text,label,\n1,one,a\n2,two,"b, c",\n',
    ],
    [
      'a header that repeats',
      'id,text\n1,one\nid,text\n2,two\n',
      'id,text,label\n1,one,a\nid,text,label\n2,two,"b, c"\n',
    ],
    ['backslashes', 'id,text\n1,"one \\" ,x"\n2,two\n', 'id,text,label\n1,"one \\" ,x",a\n2,two,"b, c"\n'],
    ['tabs and a stray quote', 'id\ttext\n1\t"one\n2\ttwo\n', 'id\ttext\tlabel\n1\t"one\ta\n2\ttwo\tb, c\n'],
  ])('in a table with %s', async (_, before, after) => {
    const { label, save, saved } = await startLabelling('d.csv', before, `data: d.csv\n${labels}`);
    label('one', 'a');
    label('two', 'b, c');
    expect(await save()).toEqual([]);
    expect(saved()).toBe(after);
  });

  test.each([
    [
      'd.jsonl',
      '{"text": "one"}\r\n{"text":"x","n":1.0}\n',
      '{"text": "one", "label": "a"}\r\n{"text":"x","n":1.0}\n',
    ],
    [
      'd.jsonl',
      '{"label":NaN,"n":NaN,"text":"one"}\n{"text":"x"}',
      '{"label":"a","n":NaN,"text":"one"}\n{"text":"x"}',
    ],
    ['d.jsonl', '{"text":"one","n":NaN,}', '{"text":"one","n":NaN,"label":"a",}'],
    ['d.json', '[\n  {\n    "text": "one"\n  }\n]', '[\n  {\n    "text": "one",\n    "label": "a"\n  }\n]'],
  ])('in %s: %j', async (name, before, after) => {
    const { label, save, saved } = await startLabelling(name, before, `data: ${name}\n${labels}`);
    label('one', 'a');
    await save();
    expect(saved()).toBe(after);
  });

  test.each([
    ['utf16le', '\uFEFF', ''],
    ['latin1', '', ', encoding: windows-1252'],
  ] as const)('in %s', async (encoding, mark, setting) => {
    const bytes = Buffer.from(`${mark}text\r\ncafé\r\n`, encoding);
    const { label, save, saved } = await startLabelling(
      'd.csv',
      bytes,
      `data: { file: d.csv${setting} }\nlabels: [thé, b]`,
    );
    label('café', 'thé');
    await save();
    expect(saved(encoding)).toBe(`${mark}text,label\r\ncafé,thé\r\n`);
  });

  test('whatever the other cells hold', async () => {
    const cell = fc.string({ unit: fc.constantFrom('x', ' ', ',', '"', '\n', '\r\n', 'é', '😀') });
    await fc.assert(
      fc.asyncProperty(fc.array(cell, { minLength: 1, maxLength: 5 }), async (cells) => {
        const written = (...more: string[]) =>
          stringify(
            [['id', 'text'], ...cells.map((text, i) => [String(i), `row${i} ${text}`])].map((row, i) =>
              more.length ? [...row, more[i] ?? ''] : row,
            ),
          );
        const { label, save, saved } = await startLabelling('d.csv', written(), `data: d.csv\n${labels}`);
        label('row0', 'a');
        await save();
        expect(saved()).toBe(written('label', 'a'));
      }),
      { numRuns: 40, seed: 1 },
    );
  });

  test('and a link stays a link to a file as private as it was', async () => {
    const { file, folder, label, save, saved } = await plain();
    renameSync(file, `${file}.real`);
    chmodSync(`${file}.real`, 0o600);
    symlinkSync(`${file}.real`, file);
    label('one', 'a');
    await save();
    expect([saved(), lstatSync(file).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([
      'text,label\none,a\ntwo,\n',
      true,
      0o600,
    ]);
    expect(readdirSync(folder).sort()).toEqual(['d.csv', 'd.csv.real', 'journal']);
  });
});

test.each([
  [
    "the file's own spelling",
    'text,label\nx,1\none,\n',
    'data: { file: d.csv, relabel: { 1: a } }\nlabels: [a, b]',
    'a',
    'one,1',
  ],
  [
    'several labels',
    'text\none\n',
    'data: d.csv\ntask: multiple\nlabels: [a, b]',
    '["a","b"]',
    'one,"[""a"",""b""]"',
  ],
  [
    'their separator',
    'text,label\nx,a|b\none,\n',
    'data: d.csv\ntask: multiple\nlabels: [a, b]',
    '["a","b"]',
    'one,a|b',
  ],
  [
    'no labels, in a column each',
    'text\none\n',
    'data: { file: d.csv, label: [a, b] }\ntask: multiple\nlabels: [a, b]',
    '[]',
    'one,0,0',
  ],
  ['no value', 'text\none\n', 'data: d.csv\ntask: text', '', 'one,none'],
  [
    'fields',
    'text,n\none,7\n',
    'data: d.csv\nfields: { team: { labels: [a, b] }, n: { task: text } }',
    '{"n":"7","team":"b"}',
    'one,7,b',
  ],
])(
  'gold is written with %s, and undoing makes the row open again',
  async (_, content, settings, gold, line) => {
    const { label, undo, save, saved, read } = await startLabelling('d.csv', content, settings);
    const before = await read();
    label('one', gold);
    expect(await save()).toEqual([]);
    expect(saved().split('\n').at(-2)).toBe(line);
    expect((await read()).rows).toEqual([]);
    undo();
    expect(await save()).toEqual([]);
    expect((await read()).rows).toEqual(before.rows);
  },
);

describe('an edit by someone else is never lost', () => {
  test('a label follows its row through sorting, new rows and new columns', async () => {
    const { file, label, save, saved } = await plain();
    label('one', 'a');
    writeFileSync(file, 'note,text,label\n,new,\n,two,\nhm,one,\n');
    await save();
    expect(saved()).toBe('note,text,label\n,new,\n,two,\nhm,one,a\n');
  });

  test('a row that was edited or labelled meanwhile is left alone, and named', async () => {
    const { file, label, save, saved } = await plain();
    label('one', 'a');
    label('two', 'a');
    const edited = 'text,label\none!,\ntwo,"b, c"\n';
    writeFileSync(file, edited);
    expect(await save()).toEqual([
      'The label "a" for "one" was not saved, since that row of d.csv was edited or removed.',
      'The label "a" for "two" was not saved, since line 3 of d.csv has been given other gold.',
    ]);
    expect(saved()).toBe(edited);
  });

  test('undoing leaves a correction', async () => {
    const { file, label, undo, save, saved } = await plain();
    label('one', 'a');
    await save();
    writeFileSync(file, saved().replace('one,a', 'one,"b, c"'));
    undo();
    expect(await save()).toEqual([expect.stringContaining('was not taken back')]);
    expect(saved()).toContain('one,"b, c"');
  });

  test('a row that is added during the save is kept', async () => {
    const { file, label, save, saved } = await plain();
    const additions = ['three,\n'];
    label('one', 'a');
    await save({
      plan: (given) => planLabels(given).finally(() => appendFileSync(file, additions.pop() ?? '')),
    });
    expect(saved()).toBe('text,label\none,a\ntwo,\nthree,\n');
  });

  test('labels wait for unsaved edits, also those that begin during the save', async () => {
    const { label, save, saved } = await plain();
    let checks = 0;
    label('one', 'a');
    await expect(save({ hasUnsavedEdits: () => checks++ > 0 })).rejects.toThrow('has unsaved edits');
    expect(saved()).not.toContain('one,a');
    await save();
    expect(saved()).toContain('one,a');
  });
});

test('labels that were saved just before a crash are not refused or doubled the second time', async () => {
  const { journal, label, undo, save, saved } = await plain();
  label('one', 'a');
  undo();
  label('one', 'b, c');
  const waiting = journal.waiting();
  await save();
  waiting.forEach((one) => journal.add(one));
  expect(await save()).toEqual([]);
  expect([saved(), journal.waiting()]).toEqual(['text,label\none,"b, c"\ntwo,\n', []]);
});

test.each([
  ['d.parquet', 'x', '', 'Save it as CSV, TSV or JSON Lines'],
  ['d.csv.gz', 'x', '', 'Save it as CSV, TSV or JSON Lines'],
  ['d.txt', 'one thing\nanother\n', '', 'has a text on each line'],
  ['d.json', '{"text": ["one", "two"]}', '', 'JSON Lines with an object on each line'],
  ['d.csv', '1,one\n', ', columns: [id, text]', 'Give the file a header row'],
  ['d.csv', 'text,r1,r2\none,,\n', ', label: [r1, r2]', 'a vote of several raters'],
  ['d.csv', 'text\none\n', ', encoding: windows-1252', 'Save it as UTF-8'],
])('%s with %j%s is refused before any label is given', async (name, content, more, remedy) => {
  await expect(
    startLabelling(name, content, `data: { file: ${name}${more} }\nlabels: [a, 猫]`),
  ).rejects.toThrow(remedy);
});
