import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { firstModel, firstPrompt, surveyOf } from '../../src/core/authoring/firstPrompt';
import { hash } from '../../src/core/data/hash';
import { limits } from '../../src/core/data/table';
import { messagesFor } from '../../src/core/prompt/boundPrompt';
import type { DatasetSettings } from '../../src/core/settings/datasetSchema';
import { diskFiles } from '../../src/node/files';
import { planned, planOf, promptText } from '../support/prompts';
import { repository, scratchFolder } from '../support/scratch';

type Content = string | Uint8Array;

const read = (name: string, content: Content, settings?: Partial<DatasetSettings>) =>
  diskFiles('/').readTable(
    { file: path.join(scratchFolder({ [name]: content }), name), label: ['label'], ...settings },
    undefined,
  );
const cellsOf = async (...given: Parameters<typeof read>) => {
  const { columns, records } = await read(...given);
  return [columns, ...records.map(({ cells }) => cells)];
};
const jsonLines = (rows: unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const fixture = (name: string) => readFileSync(path.join(repository, 'test', 'fixtures', 'datasets', name));

const waysToSave: [string, (text: string) => Content][] = [
  ['', (text) => text],
  ['', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n`],
  ['', (text) => Buffer.from(`\uFEFF${text.trimEnd()}`, 'utf16le')],
  ['.gz', (text) => gzipSync(text)],
];

const table = [
  ['text', 'label'],
  ['He said "hi", twice', 'a'],
  ['C:\\dir', 'b'],
];
const [, ...pairs] = table;
const named = { columns: ['text', 'label'] };
const byIndex = (column: number) => ({ first: pairs[0]![column], second: pairs[1]![column] });
const objects = pairs.map(([text, label]) => ({ text, label }));
const written = (rows: string[][], delimiter = ',') =>
  rows.map((cells) => `${cells.join(delimiter)}\n`).join('');
const rated = (header: string[]) => [header, ...['a', 'b', 'a', 'b'].map((value, i) => [`row ${i}`, value])];
const asLines = (title: string, lines: string[]): [string, string, string, string[][]] => [
  title,
  'd.txt',
  `${lines.join('\n')}\n`,
  [['text'], ...lines.map((line) => [line])],
];
const indexed = [
  ['id', ...table[0]!],
  ['first', ...pairs[0]!],
  ['second', ...pairs[1]!],
];

describe('however it is saved', () => {
  test.each<[string, string, string, string[][], Partial<DatasetSettings>?]>([
    ["Spark's CSV", 'd.csv', 'text,label\n"He said \\"hi\\", twice",a\nC:\\dir,b\n', table],
    [
      "Spark's CSV with a quoted backslash",
      'd.csv',
      'text;label\n"He said \\"hi\\", twice";a\n"C:\\\\dir";b\n',
      table,
    ],
    ["R's quoted table", 'd.tsv', '"text"\t"label"\n"He said \\"hi\\", twice"\t"a"\n"C:\\dir"\t"b"\n', table],
    [
      'a valid CSV whose cell ends in a backslash',
      'd.csv',
      'text,label\n"a, C:\\",a\n',
      [table[0]!, ['a, C:\\', 'a']],
    ],
    ['a list of lists', 'd.json', JSON.stringify(pairs), table, named],
    ['a list of lists under a key', 'd.json', JSON.stringify({ test: pairs }, null, 1), table, named],
    [
      'one of two such lists',
      'd.json',
      JSON.stringify({ train: pairs, test: pairs }),
      table,
      { ...named, sheet: 'test' },
    ],
    ['a list of lists with a header', 'd.json', JSON.stringify({ test: table }), table],
    ['a header that data.columns repeats', 'd.json', JSON.stringify(table), table, named],
    ['a list on each line', 'd.jsonl', jsonLines(pairs), table, named],
    ["pandas' split", 'd.json', JSON.stringify({ columns: table[0], index: [0, 1], data: pairs }), table],
    [
      "pandas' columns with an index of texts",
      'd.json',
      JSON.stringify({ text: byIndex(0), label: byIndex(1) }),
      indexed,
    ],
    [
      'the same with no known gold',
      'd.json',
      JSON.stringify({ text: byIndex(0), label: byIndex(1) }),
      indexed,
      { label: ['x'] },
    ],
    [
      "Python's Infinity",
      'd.jsonl',
      '{"a": Infinity, "b": -Infinity}\n',
      [
        ['a', 'b'],
        ['Infinity', '-Infinity'],
      ],
    ],
    [
      'a text on each line',
      'd.txt',
      '"Good", I said\n\nBad, sadly\nFine\n',
      [['text'], ['"Good", I said'], ['Bad, sadly'], ['Fine']],
    ],
    [
      'lines that each have a comma',
      'd.txt',
      'Good, I said\nBad, sadly\n',
      [['text'], ['Good, I said'], ['Bad, sadly']],
    ],
    asLines('Chinese lines with ASCII commas', ['很好,我喜欢', '太慢了,不推荐', '还行,下次再来']),
    asLines('lines with sums of money', [
      'It cost $1,000',
      'I paid $2,000',
      'Only $5,000',
      'Not $7,000',
      'Or $9,000',
    ]),
    asLines('lines with unspaced commas', ['good food,bad service', 'too slow,never again']),
    ['a Chinese table in a text file', 'd.txt', written(rated(['文本', '标签'])), rated(['文本', '标签'])],
    [
      'a table of numbers in a text file',
      'd.txt',
      'Free answer,Points\nx,1\n',
      [
        ['Free answer', 'Points'],
        ['x', '1'],
      ],
    ],
    [
      'a title as wide as its table',
      'd.txt',
      `Report,\n,\n${written(rated(['Satz', 'Wert']))}`,
      rated(['Satz', 'Wert']),
    ],
    ['JSON Lines under a comment', 'd.txt', `// Export\n${jsonLines(objects)}`, table],
    [
      'a spaced table with names of its own',
      'd.txt',
      written(rated(['Satz', 'Wert']), ', '),
      rated(['Satz', 'Wert']),
    ],
    [
      'a merged header saved as CSV',
      'd.csv',
      'text,Labels,\n,label,guess\nx,a,b\n',
      [
        ['text', 'label', 'guess'],
        ['x', 'a', 'b'],
      ],
    ],
    [
      'a first row without its text',
      'd.csv',
      'text,label,\n,a,b\n',
      [
        ['text', 'label', ''],
        ['', 'a', 'b'],
      ],
    ],
    ['JSON Lines in a text file', 'd.txt', jsonLines(objects), table],
    ['JSON in a text file', 'd.txt', JSON.stringify({ test: objects }, null, 1), table],
    [
      'lines of JSON that are the texts',
      'd.txt',
      '{"a": 1}\n',
      [['event'], ['{"a": 1}']],
      { columns: ['event'] },
    ],
    [
      "Numbers' title",
      'd.csv',
      `Tabelle 1\n${written(rated(['Satz', 'Wert']), ';')}`,
      rated(['Satz', 'Wert']),
    ],
    [
      'a title in a text file',
      'd.txt',
      `Tabelle 1\n${written(rated(['Satz', 'Wert']), ';')}`,
      rated(['Satz', 'Wert']),
    ],
    ['lines under a header', 'd.txt', 'text\nGood, I said\n', [['text'], ['Good, I said']]],
    ['lines with a name', 'd.txt', 'Good, I said\n', [['review'], ['Good, I said']], { columns: ['review'] }],
    ['a table in a text file', 'd.txt', table.map((cells) => `${cells.join('\t')}\n`).join(''), table],
    [
      'a spaced table in a text file',
      'd.txt',
      'Export\ntext, label\nx, a\n',
      [table[0]!, ['x', 'a']],
      { header: 2, delimiter: ', ' },
    ],
    [
      'a table with names of its own',
      'd.txt',
      'satz;wert\nx;a\n',
      [
        ['satz', 'wert'],
        ['x', 'a'],
      ],
    ],
    ["fastText's lines", 'd.txt', '__label__a He said "hi", twice\n__label__b\tC:\\dir\n', table],
    [
      "fastText's lines under any name",
      'd.train',
      'He said "hi", twice __label__a\nC:\\dir __label__b\n',
      table,
    ],
    ["a table of fastText's labels", 'd.csv', 'text,label\nx,__label__a\n', [table[0]!, ['x', '__label__a']]],
    [
      "Qualtrics' CSV",
      'd.csv',
      'StartDate,Q1\nStart Date,Why?\n"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}"\n2024,Because\n',
      [
        ['StartDate', 'Q1'],
        ['2024', 'Because'],
      ],
    ],
    [
      "Qualtrics' sheet, saved as CSV",
      'd.csv',
      'ResponseId;Q1\nResponse ID;Why?\nR_1;Because\n',
      [
        ['ResponseId', 'Q1'],
        ['R_1', 'Because'],
      ],
    ],
    [
      "SurveyMonkey's CSV",
      'd.csv',
      'Respondent ID,Why?,Pets,\n,Open-Ended Response,Cat,Dog\n7,Because,,Dog\n',
      [
        ['Respondent ID', 'Why?', 'Pets', 'Pets: Dog'],
        ['7', 'Because', '', 'Dog'],
      ],
    ],
    [
      "SurveyMonkey's CSV without its second row",
      'd.csv',
      'Respondent ID,Collector ID,Why?\n7,1,Response\n',
      [
        ['Respondent ID', 'Collector ID', 'Why?'],
        ['7', '1', 'Response'],
      ],
    ],
  ])('%s gives the same rows', async (_, name, text, cells, settings) => {
    for (const [ending, save] of waysToSave)
      expect(await cellsOf(name + ending, save(text), settings)).toEqual(cells);
  });

  test.each<[string, string, string, RegExp]>([
    [
      'a CSV in a fence',
      'd.csv',
      '```csv\ntext,label\nx,a\n```\n',
      /:1:1: This line is a Markdown code fence/,
    ],
    ['a CSV in a chat reply', 'd.csv', 'Here it is:\n\n```\ntext\nx\n```\n', /:3:1: .*code fence/],
    ['a CSV with only the closing fence', 'd.csv', 'text,label\nx,a\n```\n', /:3:1: .*code fence/],
    ['JSON in a fence', 'd.json', '```json\n[{"a": 1}]\n```\n', /:1:1: .*code fence/],
    ['lines in a fence', 'd.txt', '```\nx\n```\n', /:1:1: .*code fence/],
    [
      'one column with commas',
      'd.csv',
      'text\nGood, I said\nBad, sadly\nFine\n',
      /:2:1: This row has 2 cells.*Put quotes/,
    ],
    [
      'one column with unspaced commas',
      'd.csv',
      'payee\nSmith,John\nDoe,Jane\n',
      /:2:1: This row has 2 cells/,
    ],
    [
      'one column whose rows end alike',
      'd.csv',
      'payee\nA,Inc\nB,Inc\nC,LLC\nD,LLC\nE,Inc\n',
      /:2:1: This row has 2 cells/,
    ],
    [
      'a first row whose label recurs once',
      'd.csv',
      'what a film,a\ndull,b\nfine,a\n',
      /:1:1: This looks like a row/,
    ],
    [
      'a first row in Chinese',
      'd.csv',
      '这部电影非常好看,好评\n太慢,差评\n不错,好评\n',
      /:1:1: This looks like a row/,
    ],
    [
      'a text file of cells without a header',
      'd.txt',
      written([0, 1, 2].flatMap(() => rated([]).slice(1))),
      /data\.columns/,
    ],
    [
      'a Markdown table',
      'd.txt',
      '| text | label |\n| --- | :-: |\n| x | a |\n',
      /:2:1: This is a Markdown table/,
    ],
    [
      'a Markdown table under a heading',
      'd.md',
      '# Rows\n\ntext|label\n---|---\nx|a\n',
      /:4:1: .*Markdown table/,
    ],
    ['broken JSON Lines in a text file', 'd.txt', '{"text": "x"}\n{"text": \n', /not valid JSON/],
    ['lists without names', 'd.json', JSON.stringify(pairs), /data\.columns/],
    ['a short list', 'd.jsonl', jsonLines([...table, ['x']]), /:4:1: This row has 1 cell/],
    [
      'objects that read either way',
      'd.json',
      '{"a": {"x": "p", "y": "q"}, "b": {"x": "r", "y": "s"}}',
      /unclear whether the columns/,
    ],
    [
      'lines that read either way',
      'd.txt',
      ['a', 'b', 'c', 'd', 'e'].map((word) => `${word}, yes\n`).join(''),
      /data\.columns/,
    ],
    [
      'quotes with and without a backslash',
      'd.csv',
      'text,label\n"a \\"b\\" c",x\n"d "e" f",y\n',
      /:3:1: .*has no backslash/,
    ],
  ])('%s is refused with its cause', async (_, name, text, message) => {
    for (const [ending, save] of waysToSave)
      await expect(read(name + ending, save(text))).rejects.toThrow(message);
  });
});

test('a valid CSV wins over a reading by lines, and may hold a fence in a cell', async () => {
  expect(
    await cellsOf('d.csv', 'text,label\n"is it fine,b\nor is it not",a\nplain,b\n"x\n```\n",a\n'),
  ).toEqual([table[0], ['is it fine,b\nor is it not', 'a'], ['plain', 'b'], ['x\n```\n', 'a']]);
});

test('a cell may hold a Markdown table', async () => {
  expect(await cellsOf('d.csv', 'text,label\n"a|b\n---|---\n",a\n')).toEqual([
    table[0],
    ['a|b\n---|---\n', 'a'],
  ]);
});

test('skipped header rows are said', async () => {
  expect((await read('d.csv', 'ResponseId,Q1\nResponse ID,Why?\nR_1,x\n')).reading).toContain(
    '1 more header row of Qualtrics skipped',
  );
});

test('the limit on size is on what gzip unpacks, and a damaged file is named', async () => {
  const member = gzipSync(Buffer.alloc(limits.bytes / 100, 'a'));
  await expect(read('d.csv.gz', Buffer.concat(new Array<Buffer>(101).fill(member)))).rejects.toThrow(
    /Unpacked, d\.csv\.gz has more than 500 MB/,
  );
  await expect(read('d.csv.gz', member.subarray(0, 50))).rejects.toThrow(/cannot be unpacked as gzip/);
});

describe('a workbook', () => {
  const name = 'merged-and-formulas.xlsx';
  const messagesOf = async (file: string, body: string, ...set: string[]) =>
    (await planned({ files: { [file]: fixture(file) }, prompt: promptText(`data: ${file}`, body), set }))
      .messages;

  test('gives a value that is merged down to each of its rows', async () => {
    expect((await cellsOf(name, fixture(name))).map((cells) => cells.slice(0, 2).join(' '))).toEqual([
      'passage question',
      'Cats sleep. Question 1',
      'Cats sleep. Question 2',
      'Cats sleep. Question 3',
      'Dogs bark. Question 4',
    ]);
  });

  test.each([
    ['Groups', ['text label Gold: note guess Model: note', 'x a  b sure']],
    ['Hint', ['text label', 'x a']],
    ['Note', ['text label Note', 'x a Note', 'y b ']],
  ])('with the merged header in %s has the rows %j', async (sheet, rows) => {
    const cells = await cellsOf('d.xlsx', fixture('merged-headers.xlsx'), { sheet });
    expect(cells.map((row) => row.join(' '))).toEqual(rows);
  });

  test('stops only where a column of formulas without results is used', async () => {
    const stop = [
      expect.stringMatching(/xlsx:4:1: The column "unworked" has formulas that were never computed/),
    ];
    expect(await messagesOf(name, '{{ question }}', 'data.label=worked')).toEqual([]);
    expect(await messagesOf(name, '{{ unworked }}')).toEqual(stop);
    for (const setting of ['data.label=unworked', 'data.where.unworked=0', 'model={ column: unworked }'])
      expect(await messagesOf(name, '{{ question }}', setting)).toEqual(stop);
    expect(await messagesOf('formulas-without-values.xlsx', '{{ text }}')).toEqual([]);
    expect(await messagesOf('formulas-without-values.xlsx', '{{ joined }}')).toEqual([
      expect.stringContaining('never computed'),
    ]);
  });
});

const annotation = (choices: string[], more = {}) => ({
  result: [{ from_name: 'mood', to_name: 'text', type: 'choices', value: { choices } }],
  was_cancelled: false,
  ...more,
});
const tasks = [
  [],
  [annotation(['sad'], { was_cancelled: true }), annotation(['glad'])],
  [annotation(['sad']), annotation(['glad']), annotation(['sad'])],
  [annotation(['glad'], { was_cancelled: true })],
  [annotation(['sad']), annotation(['sad']), annotation(['glad'], { ground_truth: true })],
].map((annotations, id) => ({
  id,
  annotations,
  predictions: [annotation(['sad'])],
  file_upload: 'a rather long name of an uploaded file.csv',
  data: { text: `row ${id}` },
}));
const conversation = (text: unknown, label: string) => ({
  messages: [
    ['system', 'Sort.'],
    ['user', 'Ready?'],
    ['assistant', 'Yes.'],
    ['user', text],
    ['assistant', label],
  ].map(([role, content]) => ({ role, content })),
});
const chats = [
  conversation('row 1', 'glad'),
  conversation([{ type: 'text', text: 'row 2' }], 'sad'),
  conversation('row 4', 'glad'),
];
const moods = [
  [1, 'glad', true],
  [2, 'sad', true],
  [3, 'sad', false],
  [4, 'glad', true],
] as const;

test.each<[string, string, string]>([
  ['Label Studio', 'd.json', JSON.stringify(tasks, null, 2)],
  ['a chat', 'd.jsonl', jsonLines(chats)],
  [
    'ShareGPT',
    'd.jsonl',
    jsonLines(
      moods
        .filter(([, , isKept]) => isKept)
        .map(([id, value]) => ({
          conversations: [
            { from: 'human', value: `row ${id}` },
            { from: 'gpt', value },
          ],
        })),
    ),
  ],
  [
    'Prodigy',
    'd.jsonl',
    jsonLines(
      moods.map(([id, label, isKept]) => ({
        text: `row ${id}`,
        accept: [label],
        answer: isKept ? 'accept' : 'reject',
      })),
    ),
  ],
  [
    'Argilla',
    'd.jsonl',
    jsonLines(
      moods.map(([id, label, isKept]) => ({
        text: `row ${id}`,
        'label.responses': [label],
        'label.responses.status': [isKept ? 'submitted' : 'discarded'],
        'label.suggestion': label,
      })),
    ),
  ],
  [
    'Argilla 1',
    'd.jsonl',
    jsonLines(
      moods.map(([id, annotation, isKept]) => ({
        text: `row ${id}`,
        inputs: { text: `row ${id}` },
        annotation,
        annotation_agent: 'team',
        multi_label: false,
        status: isKept ? 'Validated' : 'Discarded',
      })),
    ),
  ],
  [
    'Argilla 1, with only some columns',
    'd.csv',
    'text,annotation,status\nrow 1,glad,Validated\nrow 2,sad,Validated\nrow 3,sad,Discarded\nrow 4,glad,Validated\n',
  ],
  ['fastText', 'd.txt', '__label__glad row 1\n__label__sad row 2\n__label__glad row 4\n'],
])('a first prompt for the export of %s reads its text and gold', async (_, name, content) => {
  const folder = scratchFolder({ [name]: content });
  const [files, beginning] = [diskFiles(folder), { file: path.join(folder, name), overrides: [] }];
  const { gold, isGoldSure, text } = await surveyOf(beginning, files);
  const choices = {
    ...beginning,
    promptFile: path.join(folder, 'p.prompty'),
    gold: gold.slice(0, 1),
    text,
    model: firstModel,
  };
  const { prompt, rows } = await planOf({
    files: { [name]: content },
    prompt: (await firstPrompt(choices, files)).text,
  });
  const asked = rows.map((row) => `${messagesFor(prompt, row).at(-1)!.content} ${row.gold}`).sort();
  expect([isGoldSure, asked]).toEqual([true, ['row 1 glad', 'row 2 sad', 'row 4 glad']]);
});

test.each([
  ['Validated', 'Discarded', ['mood']],
  ['pending', 'completed', ['status', 'mood']],
])('beside a status of %s or %s, the columns offered as gold are %j', async (one, other, gold) => {
  const rows = [0, 1, 2, 3, 4, 5].map((i) => {
    const text = `A sentence that is long enough, number ${i}`;
    return { text, inputs: { text }, mood: i % 2, status: i < 4 ? one : other };
  });
  const folder = scratchFolder({ 'd.jsonl': jsonLines(rows) });
  const survey = await surveyOf({ file: path.join(folder, 'd.jsonl'), overrides: [] }, diskFiles(folder));
  expect(survey).toMatchObject({ gold, text: ['text'] });
});

test("a first prompt for Prodigy's yes-or-no questions measures the answer, without the skipped rows", async () => {
  const rows = Array.from({ length: 12 }, (_, i) => ({
    text: `This is the row ${i}`,
    label: 'SPAM',
    answer: ['accept', 'reject', 'ignore'][i % 3],
    _annotator_id: i % 2,
  }));
  const folder = scratchFolder({ 'd.jsonl': jsonLines(rows) });
  const [files, beginning] = [diskFiles(folder), { file: path.join(folder, 'd.jsonl'), overrides: [] }];
  const { gold, text } = await surveyOf(beginning, files);
  const promptFile = path.join(folder, 'p.prompty');
  expect(
    (await firstPrompt({ ...beginning, promptFile, gold: gold.slice(0, 1), text, model: firstModel }, files))
      .text,
  ).toMatch(/label: answer\n +where: .*accept, reject.*\n +text: text\n +labels: \[accept, reject\]/);
});

test('a conversation that holds the gold reply cannot be shown, and one with gold of its own is read as before', async () => {
  const setup = (rows: object[], body: string) => ({
    files: { 'd.jsonl': jsonLines(rows) },
    prompt: promptText('data: d.jsonl', body),
  });
  const loop = '{% for turn in messages %}{{ turn.content }}{% endfor %}';
  expect((await planned(setup(chats, loop))).messages[0]).toContain(
    'The gold label is inside the column "messages"',
  );
  const { rows } = await planOf(
    setup(
      chats.map((chat, i) => ({ ...chat, label: i % 2 })),
      loop,
    ),
  );
  expect(rows.map(({ id }) => id)).toEqual(rows.map(({ cells }) => hash(cells[0]!)));
});
