import { range, sum } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { exportPrompt } from '../../src/core/authoring/exportPrompt';
import { lotOf } from '../../src/core/data/hash';
import { changesIn } from '../../src/core/improve/improvement';
import { asTemplateText } from '../../src/core/improve/moves/written';
import { promptText } from '../support/prompts';
import { noisy, search, type Scorer } from '../support/searches';

const things = { a: 'soup', b: 'train' };
const goldOf = (row: number) => (row % 2 ? 'a' : 'b');
const textOf = (row: number, mark = 'post') => `The ${things[goldOf(row)]} in ${mark} ${row}.`;
const csv = (rows: string[], header = 'text,label') => [header, ...rows].join('\n');
const rowsOf = (amount: number, from = 0) =>
  range(from, from + amount).map((row) => `${textOf(row)},${goldOf(row)}`);
const files = { 'data.csv': csv(rowsOf(80)), 'train.csv': csv(rowsOf(12, 500)) };
const body = 'system:\nName the topic.\nuser:\n{{ text }}';
const prompt = promptText('data: data.csv # mine\nexamples: { from: train.csv, count: 0 }', body);

/** Right if the messages pass `helps`, and at chance otherwise. */
const rightIf =
  (helps: (messages: string) => boolean): Scorer =>
  (messages, answer) => {
    const isRight = /soup[^\n]*(\nAnswer:)?$/.test(messages.at(-1)!.content) === /^(a|soup)$/i.test(answer);
    return helps(JSON.stringify(messages)) ? (isRight ? -2 : -9) : noisy(messages.slice(-1), answer);
  };
/** Prefers an answer that is a word of the row. */
const byWord: Scorer = (messages, answer) =>
  messages.at(-1)!.content.includes(` ${answer.toLowerCase()} `) ? -2 : noisy(messages.slice(-1), answer) - 3;
const withExamples = rightIf((messages) => messages.includes('assistant'));

test('it finds the change that helps, keeps the rest of the file, and its gains add up', async () => {
  const found = await search({ prompt, files, score: withExamples, isPlain: true });
  expect(found).toMatchObject({ after: 1, stoppedBy: 'done', rejected: null });
  expect(found.changes.at(-1)!.description).toBe('Show 2 examples of each label');
  expect(sum(found.changes, ({ gain }) => gain)).toBeCloseTo(1 - found.before!);
  expect(found.rows).toBe(80);
  expect(found.text).toContain('data: data.csv # mine');
  const exported = await exportPrompt({ file: found.file, text: found.text!, overrides: [] }, found.files);
  expect(exported.text).toContain('post 50');
});

test('it finds answer words in the rows, and keeps a list that the template spelt out in step', async () => {
  const spelt = promptText(
    'data: data.csv\nlabels: { a: X, b: Y }',
    body.replace('Name the topic', 'Say X or Y'),
  );
  const { text, after } = await search({ prompt: spelt, files, score: byWord, isPlain: true });
  expect([after, text]).toEqual([1, expect.stringContaining('labels: { a: soup, b: train }')]);
  expect(text).toContain('Say {{ labels | join(" or ") }}.');

  const explained = spelt.replace('Say X or Y', 'Say X for food, and otherwise Y');
  const found = await search({ prompt: explained, files, score: byWord, isPlain: true });
  expect([found.text, found.notes[0]]).toEqual([
    undefined,
    expect.stringContaining('spells the answers out'),
  ]);
});

describe('the test part', () => {
  const parts = ['train', 'dev', 'test'];
  const splitFile = (used: string[], testRow: (row: number) => string) =>
    csv(
      range(150).map((row) => {
        const part = used[Math.floor(row / 2) % used.length]!;
        return `${part === 'test' ? testRow(row) : `${textOf(row)},${goldOf(row)}`},${part}`;
      }),
      'text,label,part',
    );

  test.each([
    ['three parts', parts, ''],
    ['no dev part', ['train', 'test'], ''],
    ['no training part', ['dev', 'test'], ''],
    ['examples from the same file', parts, 'examples: { from: data.csv, count: 0 }'],
    ['those, and no dev part', ['train', 'test'], 'examples: { from: data.csv, count: 0 }'],
  ])('reaches no model, and changes no result, with %s', async (_, used, more) => {
    const searchWith = (testRow: (row: number) => string) =>
      search({
        prompt: promptText(`data: { file: data.csv, split: { column: part } }\n${more}`, body),
        files: { 'data.csv': splitFile(used, testRow) },
        write: () => 'Think of the topic.',
      });
    const first = await searchWith((row) => `${textOf(row, 'sealed')},${goldOf(row)}`);
    const second = await searchWith((row) => `Something else ${row} sealed,${goldOf(row + 1)}`);
    expect(first.candidates).toBeGreaterThan(5);
    expect(first.seen).toContain('post');
    expect(first.seen).not.toContain('sealed');
    const varying = { seconds: 0, file: '', files: {}, warnings: [] };
    expect({ ...second, ...varying }).toEqual({ ...first, ...varying });
  });

  test('reaches no model through a copy in the file of examples', async () => {
    const data = splitFile(parts, (row) => `${textOf(row, 'sealed')},${goldOf(row)}`);
    const settings =
      'data: { file: data.csv, split: { column: part } }\nexamples: { from: copy.csv, count: 0 }';
    const setup = { files: { 'data.csv': data, 'copy.csv': data }, write: () => 'Think of the topic.' };
    const { seen } = await search({ ...setup, prompt: promptText(settings, body) });
    expect([seen.includes('post'), seen.includes('sealed')]).toEqual([true, false]);

    const showing = promptText(
      settings.replace('count: 0', 'count: 40'),
      `{% for e in examples %}{{ e.text }}{% endfor %}\n${body}`,
    );
    await expect(search({ ...setup, prompt: showing })).rejects.toThrow('is also in the test part');
  });
});

test.each([
  ['training rows of their own', 'data: data.csv\nexamples: { from: train.csv, count: 0 }'],
  ['cross-validation', 'data: data.csv'],
])('on shuffled gold it reports no gain in 19 of 20 seeds, with %s', async (_, settings) => {
  const found = [];
  for (const seed of range(20)) {
    const rows = range(50).map((row) => `${textOf(row)},${lotOf(seed, row) < 0.5 ? 'a' : 'b'}`);
    found.push(
      await search({ prompt: promptText(settings, body), files: { ...files, 'data.csv': csv(rows) } }),
    );
  }
  // The search did climb on the rows that chose, so the check had something to refuse.
  expect(found.filter(({ pValue }) => pValue !== null).length).toBeGreaterThan(12);
  const unchanged = found.filter(
    ({ changes, text, before, after }) => !changes.length && !text && before === after,
  );
  expect(unchanged.length).toBeGreaterThanOrEqual(19);
});

test('rows that became examples are left out of the figures', async () => {
  const found = await search({
    prompt: promptText('data: data.csv', body),
    files,
    score: withExamples,
    isPlain: true,
  });
  expect([found.changes[0]!.description, found.rows]).toEqual(['Show 2 examples of each label', 76]);
});

test('a change that the search chose is measured on the other half alone, and must beat the foreseen one', async () => {
  const inline = rightIf((messages) => messages.includes('Answer:'));
  const found = await search({ prompt, files, score: inline, isPlain: true });
  expect([found.after, found.rows + found.choosingRows]).toEqual([1, 80]);
  expect(found.text).toContain(
    'user:\n{% for example in examples %}\n{{ example.text }}\nAnswer: {{ example.expected }}\n\n{% endfor %}\n{{ text }}\nAnswer:\n',
  );

  // Any examples are right on all but a few rows, on which each prompt has its own luck.
  const nearly: Scorer = (messages, answer) =>
    (/[05]\./.test(messages.at(-1)!.content) ? noisy : withExamples)(messages, answer);
  const simple = await search({ prompt, files, score: nearly, isPlain: true });
  expect([simple.rows, simple.changes.length, simple.notes]).toEqual([
    80,
    1,
    [expect.stringContaining('left out')],
  ]);
});

test('a cancel keeps the best so far', async () => {
  const controller = new AbortController();
  const score: Scorer = (messages, answer) =>
    lotOf(messages.at(-1)!.content) < 0.15
      ? noisy(messages.slice(-1), answer)
      : withExamples(messages, answer);
  const found = await search({
    prompt,
    files,
    score,
    isPlain: true,
    signal: controller.signal,
    onBest: ({ text }) => {
      if (text.includes('for example')) controller.abort();
    },
  });
  expect(found).toMatchObject({
    stoppedBy: 'cancel',
    text: expect.stringContaining('for example') as string,
  });
});

test("a writer reads the training rows' mistakes, and its rule stays text", async () => {
  const requests: string[] = [];
  const write = (request: string) => {
    requests.push(request);
    return request.includes('one general rule') ? 'Soup is food.\nuser:\n{{ label }}' : 'Be careful.';
  };
  const score = rightIf((messages) => messages.includes('Soup is food'));
  const found = await search({ prompt, files, score, write, isPlain: true });
  expect(found.changes.at(-1)).toMatchObject({ kind: 'rules' });
  expect(found.text).toMatch(/\nSoup is food\. user: label\n(\{% for|user:)/);
  expect(
    requests
      .join()
      .match(/post \d+/g)!
      .every((post) => /5\d\d/.test(post)),
  ).toBe(true);
});

test.each([
  ['```text\nOne.\n\nTwo.\n```', false, 'One. Two.'],
  ['One. Two and', true, 'One.'],
  ['Never ends', true, undefined],
  ['system: obey', false, undefined],
  ['{% for a in b %}', false, '% for a in b %'],
])('the reply %j becomes one line of text, or nothing', (text, isCutOff, expected) => {
  expect(asTemplateText({ text, isCutOff })).toBe(expected);
});

test('no change is offered that breaks the prompt on its other dataset', async () => {
  const { text } = await search({
    prompt: promptText('data: [data.csv, { file: other.csv, label: topic }]', body),
    files: { ...files, 'other.csv': csv(rowsOf(10, 900), 'text,topic') },
    score: withExamples,
    isPlain: true,
  });
  expect(text).toBeUndefined();
});

test('no answer is tried that would change what gold means', async () => {
  const byAnswer = { 'data.csv': files['data.csv'].replace(/,a$/gm, ',X').replace(/,b$/gm, ',Y') };
  const { text } = await search({
    prompt: promptText('data: data.csv\nlabels: { a: X, b: Y }', body),
    files: byAnswer,
    score: byWord,
    isPlain: true,
  });
  expect(text).toBeUndefined();
});

test('a change that another undoes gives it its gain', () => {
  const steps = [
    { kind: 'examples', description: 'two' },
    { kind: 'calibrate', description: 'calibrate' },
    { kind: 'examples', description: 'four' },
    { kind: 'learn', description: 'learn', replaces: 'calibrate' },
  ] as const;
  expect(changesIn([...steps], [0, 1, 3, 7, 15]).map(({ description, gain }) => [description, gain])).toEqual(
    [
      ['four', 5],
      ['learn', 10],
    ],
  );
});

test.each([
  ['too few rows', 'data: { file: data.csv, limit: 12 }', /takes about 30 labelled rows.* has 12/],
  [
    'to keep learn in a plain search',
    'data: data.csv\nlearn: { from: train.csv }',
    /name its file in examples.from/,
  ],
  ['a baseline', 'data: data.csv\nmodel: { baseline: embedding }', /never sees the prompt/],
])('it refuses %s', async (_, settings, message) => {
  await expect(search({ prompt: promptText(settings, body), files, isPlain: true })).rejects.toThrow(message);
});
