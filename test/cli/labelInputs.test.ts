import { existsSync } from 'node:fs';
import { parquetWriteBuffer } from 'hyparquet-writer';
import readWorkbook from 'read-excel-file/node';
import { expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { refusal, servedFolder } from '../support/labelling';
import { refuse } from '../support/mockServer';

const latin = (text: string) => Buffer.from(text, 'latin1');
const added = 'predicted,confidence\n';

test.each([
  [
    'in.csv',
    'id,text\n\n1,nice\n2,  \n,\nid,text\n3,"poor\nthing"\n,\n',
    `id,text,${added},,,\n1,nice,good,\n2,  ,,\n,,,\nid,text,,\n3,"poor\nthing",bad,\n,,,\n`,
  ],
  [
    'in.csv',
    'text\nnice\n\n""\n" \n"\npoor\nthing',
    `text,${added}nice,good,\n,,\n,,\n" \n",,\npoor,bad,\nthing,bad,\n`,
  ],
  ['in.txt', '\nnice\n \npoor\n', `text,${added},,\nnice,good,\n ,,\npoor,bad,\n`],
  ['in.jsonl', '{"text":"nice"}\n{}\n{"text":null}\n', `text,${added}nice,good,\n,,\n,,\n`],
])('rows without text keep their places in %s, with no label', async (name, content, expected) => {
  const { label, read, said } = await servedFolder({ [name]: content });
  expect(await label(name, 'out.csv')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('had no text') as string,
  });
  expect(read('out.csv')).toBe(expected);
  expect(said().filter((text) => text.trim() === '')).toEqual([]);
});

test('a sheet comes back as a sheet, row for row, with nothing put before a formula', async () => {
  const cells = [['id', 'text'], [1, '=nice'], [], ['007', null], [3, '-5 poor']];
  const { label, at } = await servedFolder({ 'in.xlsx': await writeWorkbook(cells).toBuffer() });
  await label('in.xlsx', 'out.xlsx');
  expect((await readWorkbook(at('out.xlsx')))[0]!.data).toEqual([
    ['id', 'text', 'predicted', 'confidence'],
    [1, '=nice', 'good', null],
    [null, null, null, null],
    ['007', null, null, null],
    [3, '-5 poor', 'bad', null],
  ]);
});

test('a cell that no sheet can hold stops before anything is asked', async () => {
  const { label, said } = await servedFolder({ 'in.csv': `text\nnice\n${'a'.repeat(32_768)}\n` });
  expect(await label('in.csv', 'out.xlsx')).toMatchObject(refusal(/row 2 has more in the column "text"/));
  expect(said()).toEqual([]);
});

test('each JSON record stays as it was', async () => {
  const records = [
    '{"text":"nice","n":12345678901234567890,"m":{"a":1.50,"b":{},"c":[1,{"d":null}]},"x":NaN',
    '{"n":"text","Text":"poor","m.e":true,"predicted":{}',
  ];
  const { label, read } = await servedFolder({
    'in.jsonl': records.map((one) => `${one}}\n`).join(''),
    'in.json': `{"rows": [\n${records.map((one) => `${one.replaceAll(',', ',\n ')}}`).join(',\n')}]}`,
  });
  const expected = records
    .map((one, i) => `${one},"predicted_2":"${i ? 'bad' : 'good'}","confidence_2":null}\n`)
    .join('');
  for (const name of ['in.jsonl', 'in.json']) {
    await label(name, 'out.jsonl');
    expect(read('out.jsonl')).toBe(expected);
  }
});

test('a labelled or sampled record gains no column that Assay derives, and Parquet keeps its types', async () => {
  const chat = '{"messages":[{"role":"user","content":"nice"},{"role":"assistant","content":"good"}]';
  const columnData = [
    { name: 'text', data: ['nice'] },
    { name: 'n', data: [2n ** 60n] },
  ];
  const { label, read, run } = await servedFolder({
    'chat.jsonl': `${chat}}\n`,
    'in.parquet': new Uint8Array(parquetWriteBuffer({ columnData })),
    'nested.jsonl': '{"text":"a","m":{"n":1}}\n',
  });
  await label('chat.jsonl', 'a.jsonl');
  await label('in.parquet', 'b.jsonl');
  await run('data', 'chat.jsonl', '--sample', '1', '--out', 'c.jsonl');
  await run('data', 'nested.jsonl', '--sample', '1', '--out', 'd.jsonl');
  expect(['a', 'b', 'c', 'd'].map((name) => read(`${name}.jsonl`))).toEqual([
    `${chat},"predicted":"good","confidence":null}\n`,
    '{"text":"nice","n":1152921504606846976,"predicted":"good","confidence":null}\n',
    `${chat}}\n`,
    '{"text":"a","m":{"n":1},"label":""}\n',
  ]);
});

test("a default stands in only where it did on the prompt's own data", async () => {
  const { label, said, at } = await servedFolder(
    {
      'gold.csv': 'title,text,label\na,nice,good\nb,poor,bad\n',
      'lacking.csv': 'text\nnice\n',
      'whole.csv': 'title,text\nc,nice\n',
      'more.csv': 'title,text,tone\nc,nice,loud\n',
    },
    { body: 'user:\n{{ tone }} {{ title }} {{ text }}', inputs: 'inputs: { title: none, tone: calm }' },
  );
  expect(await label('lacking.csv', 'out.csv')).toMatchObject(refusal('lacking.csv has no column "title"'));
  expect(existsSync(at('out.csv'))).toBe(false);
  expect((await label('whole.csv', 'out.csv')).status).toBe(0);
  expect(said()).toEqual(['calm c nice']);
  expect((await label('more.csv', 'out.csv')).stderr).toContain('"tone" of more.csv replaces');
});

test("with no data of its own, a default stops if the examples have its column, and flags leave the examples' reading alone", async () => {
  const { label, said } = await servedFolder(
    {
      'gold.csv': 'title,text,label\na,café,good\n',
      'in.csv': 'text\nnice\n',
      'old.csv': latin('title,text\nb,thé\n'),
    },
    {
      settings: 'labels: [good, bad]\nexamples: { from: gold.csv, count: 1 }',
      body: 'user:\n{% for e in examples %}{{ e.text }}{% endfor %} {{ title }} {{ text }}',
      inputs: 'inputs: { title: none }',
    },
  );
  expect(await label('in.csv', 'out.csv')).toMatchObject(refusal('no column "title", .* gold.csv has'));
  await label('old.csv', 'out.csv', '--set', 'data.encoding=latin1');
  expect(said()).toEqual(['café b thé']);
});

test('a baseline reads the columns that it learned from, whatever else the file has', async () => {
  const { label, read } = await servedFolder(
    { 'in.csv': 'note,text\nawful plot awful plot dull and slow,great film\n' },
    { settings: 'data: gold.csv\nexamples: gold.csv', body: '' },
  );
  await label('in.csv', 'out.csv', '--set', 'model={baseline: tfidf}');
  expect(read('out.csv')).toContain(',great film,good,');
});

test('--data is the file to label, and data.file replaces the gold file', async () => {
  const { label, read } = await servedFolder({
    'in.csv': 'text\nnice new\n',
    'other.csv': 'text,label\nx,good\ny,bad\n',
  });
  await label('in.csv', 'out.csv', '--set', 'data.file=other.csv');
  expect(read('out.csv')).toBe(`text,${added}nice new,good,\n`);
});

test.each([
  ['a row failed', 'text\nnice\nrefused\n', 3, /nice,good,,\nrefused,,,"?failed/],
  ['every row failed', 'text\nrefused\n', 3, /refused,,,"?failed/],
  ['no reply could be read', 'text\nmumble\n\n', 3, /mumble,,,unparsed/],
  ['only some replies could not be read', 'text\nmumble\nnice\n', 0, /nice,good/],
])('the file is written if %s', async (_, content, status, written) => {
  const { label, read } = await servedFolder(
    { 'in.csv': content },
    {
      script: ({ said }, response) =>
        said === 'refused'
          ? refuse(response, 400, 'maximum context length exceeded')
          : said === 'nice'
            ? 'good'
            : 'Hm',
    },
  );
  expect((await label('in.csv', 'out.csv')).status).toBe(status);
  expect(read('out.csv')).toMatch(written);
});

test("the prompt's warnings are shown", async () => {
  const { label } = await servedFolder(
    { 'in.csv': 'text\nnice\n' },
    { settings: 'data: gold.csv\nlabels: [good, bad, odd]' },
  );
  expect((await label('in.csv', 'out.csv')).stderr).toContain('No row of gold.csv has the label "odd"');
});

const headerless = {
  gold: latin('café~good\nthé~bad\n'),
  settings: 'data: { file: gold.csv, encoding: windows-1252, delimiter: "~", columns: [text, label] }',
};
const renamed = {
  gold: 'Q1,Q2\nnice,good\npoor,bad\n',
  settings: 'data: { file: gold.csv, header: 1, columns: [text, label] }',
};

test.each([
  ['in UTF-8 with a header', headerless, 'id,text\n1,café\n', ['café']],
  ['with its columns in another order', headerless, 'label,text\n,a\n', ['a']],
  ['just like the gold file', headerless, latin('é~\nb~good\n'), ['b', 'é']],
  ['with the same header to replace', renamed, 'Q1,Q2\na,\n', ['a']],
  ['in another old encoding', headerless, Buffer.from([0xef, 0xf0, 0xe8, 0x7e, 0x0a]), /data\.encoding/],
  ['with other columns and no header', headerless, '1~nice\n2~poor\n', /--set 'data.columns=\[text, label]'/],
  ['with a header of other names', headerless, 'body~note\nnice~\n', /no column "text"/],
  ['without the header to replace', renamed, 'a,\nb,\n', /no column "text"/],
])('a file that is saved %s is read rightly, or stops', async (_, { gold, settings }, content, expected) => {
  const { label, said } = await servedFolder({ 'gold.csv': gold, 'in.csv': content }, { settings });
  expect(await label('in.csv', 'out.csv')).toMatchObject(
    Array.isArray(expected) ? { status: 0 } : refusal(expected),
  );
  expect(said()).toEqual(Array.isArray(expected) ? expected : []);
});

test("the gold file's sheet is taken only where the file has it, and a map of flags is about the file to label", async () => {
  const sheets = (...names: string[]) =>
    writeWorkbook(
      names.map((sheet) => ({
        sheet,
        data: [
          ['text', 'label'],
          [sheet, 'good'],
          [sheet, 'bad'],
        ],
      })),
    ).toBuffer();
  const { label, said } = await servedFolder(
    {
      'gold.xlsx': await sheets('a', 'b'),
      'alike.xlsx': await sheets('c', 'b'),
      'one.xlsx': await sheets('d'),
      'two.xlsx': await sheets('e', 'f'),
    },
    { settings: 'data: { file: gold.xlsx, sheet: b }' },
  );
  await label('alike.xlsx', 'out.csv');
  await label('one.xlsx', 'out.csv');
  expect(await label('two.xlsx', 'out.csv')).toMatchObject(refusal('Choose one with data.sheet'));
  await label('two.xlsx', 'out.csv', '--set', 'data={sheet: f}');
  expect(said()).toEqual(['b', 'd', 'f']);
});
