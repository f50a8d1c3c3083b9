import path from 'node:path';
import fc from 'fast-check';
import type { SchemaElement } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { messagesFor } from '../../src/core/prompt/boundPrompt';
import type { DatasetSettings } from '../../src/core/settings/datasetSchema';
import { readJson } from '../../src/node/datasets/json';
import { writeTable } from '../../src/node/outputs/writeTable';
import { diskFiles } from '../../src/node/files';
import { planned, planOf, promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

type Content = string | Uint8Array;
type Cell = string | number | boolean | Date | null;

const readFile = (file: string, settings?: Partial<DatasetSettings>) =>
  diskFiles('/').readTable({ file, label: ['label'], ...settings }, undefined);
const read = (name: string, content: Content, settings?: Partial<DatasetSettings>) =>
  readFile(path.join(scratchFolder({ [name]: content }), name), settings);
const cellsOf = async (...given: Parameters<typeof read>) => {
  const { columns, records } = await read(...given);
  return [columns, ...records.map(({ cells }) => cells)];
};

const parquet = (columns: Record<string, unknown[]>) =>
  new Uint8Array(
    parquetWriteBuffer({ columnData: Object.entries(columns).map(([name, data]) => ({ name, data })) }),
  );
const workbook = (sheets: Record<string, Cell[][]>) =>
  writeWorkbook(
    Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: 'yyyy-mm-dd' })),
  ).toBuffer();

const rows = [
  { text: 'café, 5" wide', label: 1 },
  { text: 'two\nlines', label: 0 },
  { text: 'None', label: 1 },
];
const grid: Cell[][] = [['text', 'label'], ...rows.map(({ text, label }) => [text, label])];
const lines = rows.map((row) => JSON.stringify(row)).join('\n');

describe('every format gives the rows and ids of the CSV', () => {
  const idsOf = async (name: string, content: Content, set: string[] = []) => {
    const plan = await planOf({ files: { [name]: content }, set: [`data=${name}`, ...set] });
    return plan.rows.map(({ id, index, gold }) => [id, index, gold]);
  };
  const byNumber = (values: unknown[]) => Object.fromEntries(values.entries());
  const columns = { text: rows.map(({ text }) => text), label: rows.map(({ label }) => label) };
  test.each<[string, string, Content | Promise<Content>, string[]?]>([
    ['JSON Lines', 'd.jsonl', lines],
    ['with blank lines, CRLF and a mark', 'd.jsonl', `\uFEFF\r\n${lines.replaceAll('\n', '\r\n\r\n')}`],
    ['in UTF-16', 'd.jsonl', Buffer.from(`\uFEFF${lines}`, 'utf16le')],
    ['with 1.0 for 1, and keys in another case', 'd.jsonl', lines.replace('"label":1', '" Label":1.0')],
    ['joined from files with marks', 'd.jsonl', lines.replace(/^/gm, '\uFEFF')],
    ['saved as .json', 'd.json', lines],
    ['an array', 'd.json', JSON.stringify(rows)],
    ['an array saved as .jsonl', 'd.jsonl', JSON.stringify(rows, null, 2)],
    ['an array under a key', 'd.json', JSON.stringify({ version: 2, data: rows })],
    ['one of two arrays', 'd.json', JSON.stringify({ train: [rows[0]], test: rows }), ['data.sheet=test']],
    ["pandas' index", 'd.json', JSON.stringify(byNumber(rows))],
    [
      "pandas' columns",
      'd.json',
      JSON.stringify({ text: byNumber(columns.text), label: byNumber(columns.label) }),
    ],
    ['a list for each column', 'd.json', JSON.stringify(columns)],
    ['Parquet', 'd.parquet', parquet(columns)],
    ['xlsx', 'd.xlsx', workbook({ Data: grid })],
    [
      'xlsx with a title, a margin, a gap and a sheet of notes',
      'd.xlsx',
      workbook({
        Notes: [['Read me']],
        Data: [[null, 'Survey'], [], ...grid.slice(0, 2), [], ...grid.slice(2)].map((row, i) =>
          i ? [null, ...row] : row,
        ),
      }),
    ],
  ])('%s', async (_, name, content, set) => {
    const clean = 'text,label\n"café, 5"" wide",1\n"two\nlines",0\nNone,1\n';
    expect(await idsOf(name, await content, set)).toEqual(await idsOf('d.csv', clean));
  });
});

test("JSON keyed by id keeps the file's order, which JSON.parse would not", async () => {
  const text = '{"20": {"text": "a"}, "3": {"text": "b"}}';
  expect(await cellsOf('d.json', text)).toEqual([
    ['id', 'text'],
    ['20', 'a'],
    ['3', 'b'],
  ]);
});

test('a column of objects is one column among the others', async () => {
  expect(await cellsOf('d.json', '{"text": ["a"], "meta": [{"n": 1}]}')).toEqual([
    ['text', 'meta.n'],
    ['a', '1'],
  ]);
});

test('JSON keeps long numbers, nests by dotted name, and reads null and NaN as blank', async () => {
  const text = '{"id": 1234567890123456789, "a": {"b": {"c": true}, "d": null}, "e": [1, "x"]}\n{"f": NaN}';
  expect(await cellsOf('d.jsonl', text)).toEqual([
    ['id', 'a.b.c', 'a.d', 'e', 'f'],
    ['1234567890123456789', 'true', '', '[1, "x"]', ''],
    ['', '', '', '', ''],
  ]);
});

test('a template reaches nested fields and lists, and not a nested gold', async () => {
  const files = {
    'd.jsonl': ['a', 'b']
      .map((gold) => JSON.stringify({ meta: { lang: 'en', gold }, tags: ['x', 'y'] }))
      .join('\n'),
  };
  const setup = (body: string) => ({
    files,
    prompt: promptText('data: { file: d.jsonl, label: meta.gold }', body),
  });
  const plan = await planOf(
    setup('{{ meta.lang }} {{ row["meta.lang"] }} {{ row.meta.lang }} {{ tags | join("+") }}'),
  );
  expect(messagesFor(plan.prompt, plan.rows[0]!)[0]!.content).toBe('en en en x+y');
  expect((await planned(setup('{{ meta.gold }}'))).messages[0]).toContain('gold column');
  expect((await planned(setup('{{ meta }}'))).messages[0]).toContain('cannot be used whole');
});

test("a sheet's cells read as they are shown, and its rows keep their numbers", async () => {
  const data = [
    [],
    ['n', 'flag', 'day', 'text'],
    [],
    [2.2, true, new Date('2024-03-01T00:00:00Z'), ' padded '],
  ];
  const { records } = await read('d.xlsx', await workbook({ Data: data }));
  expect(records).toEqual([{ line: 4, lastLine: 4, cells: ['2.2', 'TRUE', '2024-03-01', ' padded '] }]);
});

test('a whole second in a sheet stays whole', async () => {
  const times = [10, 11, 12, 13, 14, 15].map((second) => `2024-01-03T10:11:${second}`);
  const content = await workbook({ Data: [['when'], ...times.map((time) => [new Date(`${time}Z`)])] });
  expect((await cellsOf('d.xlsx', content)).flat()).toEqual(['when', ...times]);
});

test('a time of day in a sheet has no date', async () => {
  const time = { value: 9.5 / 24, type: Number, format: 'hh:mm' };
  const content = await writeWorkbook([['when'], [time]]).toBuffer();
  expect(await cellsOf('d.xlsx', content)).toEqual([['when'], ['09:30:00']]);
});

test("Parquet's float32 keeps its own digits, and a decimal too long to read exactly is refused", async () => {
  const write = (
    element: Pick<SchemaElement, 'type' | 'converted_type' | 'precision' | 'scale'>,
    data: unknown[],
  ) =>
    new Uint8Array(
      parquetWriteBuffer({
        columnData: [{ name: 'n', data }],
        schema: [
          { name: 'root', num_children: 1 },
          { name: 'n', repetition_type: 'REQUIRED', ...element },
        ],
      }),
    );
  expect(await cellsOf('d.parquet', write({ type: 'FLOAT' }, [0.1, 12_345_678]))).toEqual([
    ['n'],
    ['0.1'],
    ['12345678'],
  ]);
  const decimals = write({ type: 'INT64', converted_type: 'DECIMAL', precision: 18, scale: 0 }, [
    1n,
    123456789012345678n,
  ]);
  await expect(read('d.parquet', decimals)).rejects.toThrow(/d\.parquet:2:1: The decimal in "n"/);
});

test("Parquet keeps long numbers, and its columns' order", async () => {
  expect(
    await cellsOf('d.parquet', parquet({ id: [1234567890123456789n, null], text: ['a', null] })),
  ).toEqual([
    ['id', 'text'],
    ['1234567890123456789', 'a'],
    ['', ''],
  ]);
});

test.each<[string, string, Content | Promise<Content>, RegExp]>([
  ['a cut line', 'd.jsonl', '{"a": 1}\n{"a": "x\n{"a": 2}', /d\.jsonl:2:7: This is not valid JSON/],
  ["Python's quotes", 'd.jsonl', "{'a': 1}", /d\.jsonl:1:2: .*double quotes/],
  ['a line of prose', 'd.jsonl', '{"a": 1}\nhello', /d\.jsonl:2:1: .*expected an object/],
  ['a row that is no object', 'd.json', '[{"a": 1},\n[2]]', /d\.json:2:1: Each row must be an object/],
  ['a repeated field', 'd.jsonl', '{"a": 1}\n{"a": 1, "a": 2}', /d\.jsonl:2:1: .*two fields named "a"/],
  [
    'a repeated id',
    'd.json',
    '{"x": {"a": 1},\n"x": {"a": 2}}',
    /d\.json:2:1: The key "x" repeats the one on line 1/,
  ],
  ['two lists of rows', 'd.json', '{"train": [{}], "test": [{}]}', /"train", "test".*data\.sheet/],
  ['deep nesting', 'd.json', '['.repeat(100_000), /nested more than 50 deep/],
  ['two sheets of rows', 'd.xlsx', workbook({ One: grid, Two: grid }), /"One", "Two".*data\.sheet/],
  ['a CSV named .xlsx', 'd.xlsx', 'a,b\n', /cannot be read as xlsx/],
  ['a cut Parquet file', 'd.parquet', parquet({ a: ['x'] }).slice(0, -9), /cannot be read as Parquet/],
  ['an old workbook', 'd.xls', '', /Save d\.xls as CSV/],
])('%s is refused with its place', async (_, name, content, message) => {
  await expect(read(name, await content)).rejects.toThrow(message);
});

const cell = fc
  .array(fc.constantFrom('a', 'é', '😀', ',', '"', '\\', ' ', '\n', '\r', '\u2028', '\t', '}'))
  .map((all) => `x${all.join('')}`);
const table = fc.array(fc.tuple(cell, cell), { minLength: 2, maxLength: 6 });

test('any written JSON reads back, and each span selects its record', () => {
  const layouts = fc.constantFrom<(objects: object[]) => string>(
    (objects) => objects.map((one) => JSON.stringify(one)).join('\n'),
    (objects) => JSON.stringify(objects),
    (objects) => JSON.stringify(objects, null, 2).replaceAll('\n', '\r\n'),
    (objects) => JSON.stringify(Object.fromEntries(objects.map((one, i) => [`k${i}`, one])), null, 1),
  );
  fc.assert(
    fc.property(table, layouts, (written, write) => {
      const objects = written.map(([a, b]) => ({ a, b }));
      const text = write(objects);
      const { records } = readJson(text, { file: 'd.json', label: ['a'] });
      expect(records.map(({ cells }) => cells.slice(-2))).toEqual(written);
      const selected = records.map(({ line, lastLine, within }): unknown => {
        const spanned = text.split(/\r?\n/).slice(line - 1, lastLine);
        spanned.push(spanned.pop()!.slice(0, within![1]));
        return JSON.parse(spanned.join('\n').slice(within![0]));
      });
      expect(selected).toEqual(objects);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('any table that Assay writes reads back', async () => {
  const folder = scratchFolder();
  await fc.assert(
    fc.asyncProperty(
      table,
      fc.constantFrom('csv', 'tsv', 'jsonl', 'xlsx'),
      fc.boolean(),
      async (written, ending, wantsMark) => {
        const file = path.join(folder, `d.${ending}`);
        await writeTable(
          { file, inputs: [] },
          { columns: ['text', 'label'], jsonColumns: [], wantsMark, rows: written },
        );
        expect((await readFile(file)).records.map(({ cells }) => cells)).toEqual(written);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
