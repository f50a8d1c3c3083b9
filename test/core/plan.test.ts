import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { labelMatcher } from '../../src/core/data/labels';
import type { Plan } from '../../src/core/plans/plan';
import { examplesShownTo, messagesFor } from '../../src/core/prompt/boundPrompt';
import { planned, planOf, promptText, reviews } from '../support/prompts';

const inFileOrder = (plan: Plan) => plan.rows.toSorted((a, b) => a.line - b.line);
const labelsOf = async (setting: string, gold: string[]) =>
  (
    await planOf({
      prompt: promptText(`data: data.csv\n${setting}`),
      data: `text,label\n${gold.map((cell, i) => `t${i},${cell}`).join('\n')}`,
    })
  ).header.labels;
const numbered = (rows: number, labelOf: (i: number) => string, name = 'row') =>
  `text,label\n${Array.from({ length: rows }, (_, i) => `${name} ${i},${labelOf(i)}\n`).join('')}`;

describe('labels', () => {
  test('are the text as typed, in that order', async () => {
    const names = ['2', '1', '1.0', '01', 'true', 'NO', 'null', '__proto__'];
    expect((await labelsOf(`labels: [${names.join(', ')}]`, ['1'])).map(({ name }) => name)).toEqual(names);
    expect(
      (await labelsOf('labels: { 2: 1.50, 1: null, 0: }', ['1'])).map(({ name, answers }) => [
        name,
        answers[0],
      ]),
    ).toEqual([
      ['2', '1.50'],
      ['1', 'null'],
      ['0', '0'],
    ]);
  });

  test('one word accepts its other cases, and a list is taken exactly', async () => {
    expect(await labelsOf('labels: { a: Yes, b: [no, Nope] }', ['a'])).toEqual([
      { name: 'a', answers: ['Yes', 'yes', 'YES'] },
      { name: 'b', answers: ['no', 'Nope'] },
    ]);
  });

  test('a case that two labels could claim counts for neither', async () => {
    expect((await labelsOf('labels: [us, US]', ['us'])).map(({ answers }) => answers)).toEqual([
      ['us'],
      ['US'],
    ]);
  });

  test('default to the gold values, sorted, with spellings of one value merged', async () => {
    const names = async (gold: string[]) => (await labelsOf('', gold)).map(({ name }) => name);
    expect(await names(['spam', ' Spam', 'spam ', 'ham', 'None', ''])).toEqual(['None', 'ham', 'spam']);
    expect(await names(['10', '2.0', '2', '-1'])).toEqual(['-1', '2', '10']);
  });

  test('a cell matches a label, then an answer: exactly, folded, then as a number', () => {
    const match = labelMatcher([
      { name: '1', answers: ['2'] },
      { name: '2', answers: ['Yes'] },
      { name: 'ab', answers: ['ab'] },
      { name: 'AB', answers: ['AB'] },
    ]);
    const cells = ['2', '1.0', ' yes ', 'AB ', 'Ab', '', '0x1', '3'];
    expect(cells.map(match)).toEqual(['2', '1', '2', 'AB', undefined, undefined, undefined, undefined]);
  });
});

describe('rows', () => {
  const ids = async (data: string) => inFileOrder(await planOf({ data })).map(({ id }) => id);

  test('keep their ids across releases', async () => {
    expect((await ids(reviews))[0]).toBe('91ef1d1dd76b9807');
  });

  test('keep their ids when gold is corrected, rows are inserted, or an index is added', async () => {
    expect(await ids(reviews.replace('film,good', 'film,bad'))).toEqual(await ids(reviews));
    expect((await ids(reviews.replace('\n', '\nnew,bad\n'))).slice(1)).toEqual(await ids(reviews));
    expect(await ids(',label,text\n0,good,great film\n1,bad,awful plot\n')).toEqual(
      (await ids(reviews)).slice(0, 2),
    );
  });

  test('that are equal are numbered', async () => {
    const [first, second] = await ids('text,label\nsame,a\nsame,b\n');
    expect(second).toBe(`${first!}-2`);
  });

  test('without gold are skipped and counted', async () => {
    expect((await planOf({ data: `${reviews}unsure, \n` })).header.counts).toEqual({
      read: 5,
      filteredOut: 0,
      tied: 0,
      withoutGold: 1,
      training: 0,
      planned: 4,
    });
  });

  test('come in a seeded order, so that the start of a sorted file is mixed', async () => {
    const { rows } = await planOf({ data: numbered(200, (i) => (i < 100 ? 'a' : 'b')) });
    const early = rows.slice(0, 40).filter(({ gold }) => gold === 'a').length;
    expect(early).toBeGreaterThan(10);
    expect(early).toBeLessThan(30);
  });

  test('a limit is stratified, and one new row moves at most one of its rows', async () => {
    const data = numbered(200, (i) => (i % 4 ? 'a' : 'b'));
    const sample = async (text: string) => (await planOf({ data: text, set: ['data.limit=20'] })).rows;
    expect((await sample(data)).filter(({ gold }) => gold === 'b')).toHaveLength(5);
    const before = new Set((await sample(data)).map(({ id }) => id));
    expect(
      (await sample(`${data}extra,a\n`)).filter(({ id }) => before.has(id)).length,
    ).toBeGreaterThanOrEqual(19);
  });
});

describe('variables', () => {
  const content = async (prompt: string, data: string) => {
    const plan = await planOf({ prompt, data });
    return messagesFor(plan.prompt, inFileOrder(plan)[0]!)[0]!.content;
  };
  const inputs =
    'inputs:\n  - { name: tone, default: dry }\n  - { name: note, default: unused }\n  - { name: labels, default: [own] }\nmetadata';
  const data = 'Tweet ,text,Note,labels,label\nT,X,N,L,a\nU,Y,M,K,b\n';
  const body = '{{ text }} {{ row.text }} {{ note }} {{ tone }} {{ labels | join("/") }}';

  test('come from inputs, built-ins, columns and defaults, in that order', async () => {
    const settings = 'data: { file: data.csv, inputs: { text: tweet } }';
    expect(
      await content(
        promptText(`${settings}\nlabels: { a: A, b: B }`, body).replace('metadata', inputs),
        data,
      ),
    ).toBe('T X N dry A/B');
    expect(await content(promptText(settings, body).replace('metadata', inputs), data)).toBe('T X N dry own');
  });
});

describe('examples', () => {
  const body =
    '{% for e in examples %}\nuser:\n{{ e.text }}\nassistant:\n{{ e.expected }}\n{% endfor %}\nuser:\n{{ text }}';
  const cycle = (i: number) => 'abc'[i % 3]!;
  const setup = (examples: string) => ({
    prompt: promptText(`data: data.csv\nlabels: { a: [Ay, A], b: Be, c: Ce }\nexamples: ${examples}`, body),
    data: numbered(12, cycle),
    files: { 'pool.csv': numbered(30, cycle, 'pool') },
  });
  const shown = (plan: Plan) => plan.rows.map((row) => examplesShownTo(plan.prompt, row));

  test('are two of each label by default, interleaved, and the same for every row', async () => {
    const plan = await planOf(setup('pool.csv'));
    const answers = messagesFor(plan.prompt, plan.rows[0]!).flatMap(({ role, content }) =>
      role === 'assistant' ? content : [],
    );
    expect(answers.slice(0, 3).sort()).toEqual(['Ay', 'Be', 'Ce']);
    expect(answers.slice(3).sort()).toEqual(['Ay', 'Be', 'Ce']);
    expect(new Set(shown(plan).map((examples) => JSON.stringify(examples))).size).toBe(1);
  });

  test('grow at the end with count, and change with the seed', async () => {
    const lines = async (more: string) =>
      (await planOf(setup(`{ from: pool.csv, ${more} }`))).header.examples.map(({ line }) => line);
    expect(await lines('count: 4')).toEqual((await lines('perLabel: 2')).slice(0, 4));
    expect(await lines('seed: 1')).not.toEqual(await lines('seed: 0'));
    expect(await lines('perLabel: 0')).toEqual([]);
  });

  test('never hold the row itself or a copy of its text, which gets the next in line', async () => {
    const copies = numbered(12, cycle, ' ROW ');
    const plan = await planOf({ ...setup('pool.csv'), files: { 'pool.csv': copies } });
    shown(plan).forEach((examples, i) => {
      expect(examples).toHaveLength(6);
      expect(examples.map(({ line }) => line)).not.toContain(plan.rows[i]!.line);
    });
    expect(plan.header.warnings[0]).toContain('the same text as 12 evaluated rows');
  });

  test("a bare path takes the dataset's column settings, but not its limit", async () => {
    const rename = (text: string) => text.replace('text,label', 'tweet,team');
    const { prompt, data, files } = setup('pool.csv');
    const set = ['data={ label: team, limit: 3, inputs: { text: tweet } }'];
    const plan = await planOf({
      prompt,
      data: rename(data),
      files: { 'pool.csv': rename(files['pool.csv']) },
      set,
    });
    expect(plan.rows).toHaveLength(3);
    expect(shown(plan)[0]).toHaveLength(6);
  });
});

describe('overrides', () => {
  const files = { 'b.csv': reviews, 'c.csv': reviews };
  const prompt = promptText('data: [{ file: data.csv, limit: 2 }, b.csv]');
  const runs = async (...set: string[]) =>
    (await planned({ prompt, files, set })).plans.map(({ header, rows }) =>
      [path.basename(header.settings.data.file), rows.length].join(),
    );

  test('a dotted key reaches every dataset, null unsets, and a new file keeps the first settings', async () => {
    expect(await runs()).toEqual(['data.csv,2', 'b.csv,4']);
    expect(await runs('data.limit=3')).toEqual(['data.csv,3', 'b.csv,3']);
    expect(await runs('data.limit=null')).toEqual(['data.csv,4', 'b.csv,4']);
    expect(await runs('data=c.csv')).toEqual(['c.csv,2']);
  });

  test('a model is replaced whole, or changed by one key', async () => {
    expect((await planOf({ set: ['model.weights=float32'] })).model).toMatchObject({
      id: 'some/model',
      weights: 'float32',
    });
    expect((await planOf({ set: ['model.weights=float32', 'model=a/b'] })).header.settings.model).toEqual({
      id: 'a/b',
    });
  });
});

test('a gold value with a final ".0" joins its own spelling, though another label is the same number', async () => {
  const { rows } = await planOf({ data: 'text,label\na,1\nb,01\nc,1.0\n' });
  expect(rows.map(({ cells, gold }) => `${cells[0]!} ${gold}`).sort()).toEqual(['a 1', 'b 01', 'c 1']);
});
