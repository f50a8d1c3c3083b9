import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { fixesFor } from '../../src/core/authoring/fixes';
import { planRuns } from '../../src/core/plans/plan';
import { evaluate } from '../../src/core/runner/evaluate';
import { judgeRun, readerFor } from '../../src/core/runs/judge';
import { diskFiles } from '../../src/node/files';
import { RunStore } from '../../src/node/store/runStore';
import { planned, planOf, promptText, type Setup } from '../support/prompts';
import { repository, scratchFolder } from '../support/scratch';
import { quietly, servicesIn } from '../support/services';

const jsonLines = (rows: object[], set: string[] = []): Setup => ({
  files: { 'd.jsonl': rows.map((row, i) => JSON.stringify({ text: `row ${i}`, ...row })).join('\n') },
  set: ['data=d.jsonl', ...set],
});
const withGold = (values: unknown[], set?: string[]) =>
  jsonLines(
    values.map((label) => ({ label })),
    set,
  );
const times = <T>(amount: number, value: T) => new Array<T>(amount).fill(value);
const inOrder = <R extends { index: number }>(rows: R[]) => rows.toSorted((a, b) => a.index - b.index);
const goldOf = async (setup: Setup) => inOrder((await planOf(setup)).rows).map(({ gold }) => gold);

async function stopOf(setup: Setup) {
  const { plans, messages } = await planned(setup);
  expect(plans).toEqual([]);
  return messages.join('\n');
}

/** Each row's gold and prediction, with the column `guess` as the model. */
async function pairsOf({ set = [], ...setup }: Setup) {
  const plan = await planOf({ ...setup, set: ['model={ column: guess }', ...set] });
  const run = await evaluate(plan, servicesIn(new RunStore(scratchFolder())), quietly);
  return judgeRun({ ...run, rows: inOrder(run.rows) }).map(
    ({ gold, predicted }) => `${gold} ${String(predicted)}`,
  );
}

describe("Hugging Face's classes", () => {
  // Its `label` is 0, 1, -1, 1 of neg and pos, its `stars` is 0, 1, 2, 1 of 1 to 3, and `name` and `number` predict `label`.
  const files = {
    'd.parquet': readFileSync(path.join(repository, 'test/fixtures/datasets/classes.parquet')),
  };
  const setup = (...set: string[]) => ({ files, set: ['data=d.parquet', ...set] });

  test.each<[string[], string[]]>([
    [[], ['neg', 'pos', 'pos']],
    [['labels=[0, 1]'], ['0', '1', '1']],
    [['labels={ bad: 0, good: 1 }'], ['bad', 'good', 'good']],
    [['labels={ bad: neg, good: pos }'], ['bad', 'good', 'good']],
    [['data.relabel={ 0: bad, pos: good }'], ['bad', 'good', 'good']],
  ])('with %j are %j, match predictions in either spelling, and -1 is no gold', async (set, gold) => {
    for (const column of ['name', 'number'])
      expect(await pairsOf(setup(`model={ column: ${column} }`, ...set))).toEqual(
        gold.map((one) => `${one} ${one}`),
      );
    expect((await planOf(setup(...set))).header.counts.withoutGold).toBe(1);
  });

  test('whose names are numbers are not confused with their own', async () => {
    expect(await goldOf(setup('data.label=stars'))).toEqual(['1', '2', '3', '2']);
    expect(await goldOf(setup('data.label=stars', 'labels=[1, 2, 3]'))).toEqual(['1', '2', '3', '2']);
    expect(await goldOf(setup('data.label=stars', 'labels=[0, 1, 2]'))).toEqual(['0', '1', '2', '1']);
  });

  describe('whose names are numbers', () => {
    // Its `label` is 0, 1, 2 of 1 to 3. Every other column predicts it, and `reversed` has classes named 3 to 1.
    const stars = readFileSync(path.join(repository, 'test/fixtures/datasets/stars.parquet'));
    const judging = (column: string, set: string[] = []) => ({
      files: { 'd.parquet': stars },
      set: ['data=d.parquet', `model={ column: ${column} }`, ...set],
    });

    test.each<[string, string[], string[]]>([
      ['numbers', [], ['1 1', '2 2', '3 3']],
      ['names', [], ['1 1', '2 2', '3 3']],
      ['reversed', [], ['1 1', '2 2', '3 3']],
      ['numbers', ['labels=[0, 1, 2]'], ['0 0', '1 1', '2 2']],
      ['names', ['labels=[0, 1, 2]'], ['0 0', '1 1', '2 2']],
      ['numbers', ['data.relabel={ 1: low, 2: low, 3: high }'], ['low low', 'low low', 'high high']],
      ['either', ['model.relabel=true'], ['1 2', '2 2', '3 3']],
      ['either', ['model.relabel=false'], ['1 1', '2 1', '3 2']],
    ])('match the predictions in %s, with %j', async (column, set, pairs) => {
      expect(await pairsOf(judging(column, set))).toEqual(pairs);
    });

    test('stop where the predictions fit both the numbers and the names', async () => {
      expect(await stopOf(judging('either'))).toMatch(/number or its name\. Set model\.relabel/);
    });
  });

  test('are known in a list of votes, in where, and in a reply', async () => {
    expect(await goldOf(setup('data.label=votes'))).toEqual(['neg', 'pos', 'pos', 'neg']);
    for (const value of ['pos', '1'])
      expect(await goldOf(setup('data.label=stars', `data.where.label=${value}`, 'labels=[1, 2]'))).toEqual([
        '2',
        '2',
      ]);
    const { header } = await planOf(setup());
    const read = readerFor({ ...header, model: { kind: 'server', name: '', url: '' } });
    const replies = ['1', 'Label: 0', 'pos, 0 doubt'].map((text) =>
      read({ kind: 'replies', replies: [{ text, isCutOff: false }] }),
    );
    expect(replies.map(({ predicted }) => predicted)).toEqual(['pos', 'neg', 'pos']);
  });
});

/** Sixty rows of six bits, in which `chance` gives how likely a 1 is. */
function bitRows(chance: (row: number) => number): number[][] {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  return Array.from({ length: 60 }, (_, row) => times(6, 0).map(() => Number(random() < chance(row))));
}

describe('a list of gold', () => {
  test.each<[string, unknown[], RegExp]>([
    [
      'a 1 for each of several labels',
      [
        [0, 0, 1, 0],
        [1, 1, 0, 0],
        [0, 1, 0, 0],
      ],
      /multiple labels/,
    ],
    ['tags', [['a'], ['a', 'b'], ['b']], /d\.jsonl:2:1: The rows have multiple labels, such as "a" and "b"/],
    ["tags in Python's tuples", ["('a',)", "('a', 'b')"], /multiple labels/],
    [
      'tags from one of several raters',
      [
        [['a'], ['a']],
        [['a', 'b'], ['a']],
      ],
      /d\.jsonl:2:1: .*multiple labels/,
    ],
    ['tags joined by commas', ['3', '4', '3,4'], /d\.jsonl:3:1: .*multiple labels/],
    ['objects', [[{ name: 'a' }]], /list of objects/],
    ['a 1 in a third of its places', bitRows(() => 0.35), /multiple labels/],
    ['a 1 in half of its places', bitRows(() => 0.5), /multiple labels.*by chance/],
    ['a 1 in few places, and often in none', bitRows(() => 0.1), /multiple labels/],
    ['counts', ['[3, 0, 2]', '[0, 0, 5]', '[1, 2, 2]'], /a count or a share for each label.*add up to 5/],
    ['counts, where a rater is missing', [...times(9, '[3, 1, 1]'), '[0, 0, 4]'], /add up to 5/],
    ['probabilities', ['[0.2, 0.8]', '[0.5, 0.5]'], /a probability for each label/],
    ['rounded probabilities', ['[0.33, 0.33, 0.33]', '[1.e-03 9.99e-01 0.e+00]'], /a probability/],
    ['tags, of which one list repeats one', [...times(20, ['a', 'b']), ['a', 'a'], ['b']], /multiple labels/],
    ["tags in R's vectors", ['a', 'c("a", "b")'], /:2:1: .*multiple labels/],
    ["tags in Postgres' arrays", ['{a}', '{a,"b c"}'], /:2:1: .*multiple labels, such as "a" and "b c"/],
    ['tags in tuples of numbers', ['(0,)', '(0, 1)', '(2,)'], /:2:1: .*multiple labels/],
    ['tags joined by a slash', ['joy', 'fear', 'joy/fear'], /:3:1: .*multiple labels/],
    ['tags with a slash, joined by a comma', ['a/b', 'c', 'a/b, c'], /:3:1: .*multiple labels/],
    ["Label Studio's choices in a cell", ['a', '{"choices": ["a", "b"]}'], /:2:1: .*multiple labels/],
    ["Label Studio's choices in JSON", ['a', 'b', { choices: ['a', 'b'] }], /:3:1: .*multiple labels/],
    ['an object in one row', ['a', 'b', { name: 'a' }], /:3:1: .*an object, with the field "label.name"/],
    ['an object in a cell', ['a', '{"name": "a"}'], /:2:1: .*an object, and not a label/],
    ["Python's dictionary of counts", ['{0: 2, 1: 3}'], /an object/],
  ])('that is %s stops', async (_, values, message) => {
    expect(await stopOf(withGold(values))).toMatch(message);
  });

  test('stops even where the labels are listed', async () => {
    expect(await stopOf(withGold([['a', 'b'], ['a']], ['labels=[a, b]']))).toMatch(
      /multiple labels.*task: multiple/,
    );
    expect(
      await stopOf(
        withGold(
          [
            [0, 0, 1],
            [1, 0, 0],
          ],
          ['labels=[a, b]'],
        ),
      ),
    ).toMatch(/one-hot, with 3 places/);
  });

  test('of numbers joined by commas stops where data.relabel names each number', async () => {
    expect(await stopOf(withGold(['3', '4', '3,4'], ['data.relabel={ 3: joy, 4: calm }']))).toMatch(
      /:3:1: .*multiple labels/,
    );
  });

  test.each<[string, unknown[], string[]]>([
    ['one label', [['a'], ['b'], []], ['a', 'b']],
    ['one choice in Label Studio', ['{"choices": ["a"]}', "{'choices': ['b']}"], ['a', 'b']],
    ['votes from R', ['c("a", "b", "a")', 'b', 'character(0)'], ['a', 'b']],
    ['votes from Postgres', ['{a,b,a}', '{b,NULL}', '{}'], ['a', 'b']],
    ['votes in tuples', ['(0, 1, 1)', '(0, 0, 0)'], ['1', '0']],
    ['no list, though it has brackets', ['(none)', '(1)', 'c(ii)'], ['(none)', '(1)', 'c(ii)']],
    [
      'raters who nearly always give one grade',
      [...times(19, [2, 2, 2]), [1, 1, 2]],
      [...times(19, '2'), '1'],
    ],
    ['two raters who seldom agree', [...times(19, ['a', 'b']), ['a', 'a']], ['a']],
    [
      'raters of 0 and 1',
      [
        [0, 0, 1],
        [1, 1, 0],
        [0, 0, 0],
      ],
      ['0', '1', '0'],
    ],
    [
      'a list for each rater',
      [
        [['a'], ['b'], ['a']],
        [['b'], []],
        [['a'], ['b']],
      ],
      ['a', 'b'],
    ],
    [
      'lists in lists, as NumPy prints them',
      ["[array(['a'], dtype=object) array(['a'], dtype=object)]", "[['b']]"],
      ['a', 'b'],
    ],
  ])('that is %s is read', async (_, values, gold) => {
    expect(await goldOf(withGold(values))).toEqual(gold);
  });

  test.each([2, 6])(
    'from raters who mostly agree, with 1 right in one row of %i, is read',
    async (period) => {
      const votes = bitRows((row) => (row % period ? 0.15 : 0.8));
      const decided = votes.map((bits) => bits.filter(Boolean).length).filter((ones) => ones !== 3);
      expect(await goldOf(withGold(votes))).toEqual(decided.map((ones) => (ones > 3 ? '1' : '0')));
    },
  );

  test('of one label matches a prediction in the same form', async () => {
    const rows = [['a'], "['b']", ['a', 'b'], []].map((guess, i) => ({ label: [i % 2 ? 'b' : 'a'], guess }));
    expect(await pairsOf(jsonLines(rows))).toEqual(['a a', 'b b', 'a null', 'b null']);
  });
});

describe('a value that may be no label', () => {
  test.each([
    'NA',
    '-',
    'nan',
    '#N/A',
    '#NULL!',
    'N/A',
    'NULL',
    '<NA>',
    '?',
    '#VALUE!',
    '#NV',
    '#WERT!',
    '#N/D',
    '#DIV/0!',
    '(blank)',
    'undefined',
  ])('%s stops until a setting settles it', async (value) => {
    const values = ['a', 'b', value];
    const quoted = JSON.stringify(value);
    expect(await stopOf(withGold(values))).toContain(
      `d.jsonl:3:1: The gold value ${quoted} may mean that there is no label`,
    );
    expect(await goldOf(withGold(values, [`data.relabel={ ${quoted}: "" }`]))).toEqual(['a', 'b']);
    expect(await goldOf(withGold(values, [`data.relabel={ ${quoted}: ${quoted} }`]))).toEqual(values);
    expect(await goldOf(withGold(values, [`labels=[a, b, ${quoted}]`]))).toEqual(values);
  });

  test('is not taken for a typo in a short label', async () => {
    expect(await stopOf(withGold(['y', 'n', 'NA'], ['labels=[y, n]']))).toContain(
      '"NA" is not a label. If it means that there is none, set data.relabel: { NA: "" }.',
    );
    expect(await goldOf(withGold(['y', 'n'], ['data.relabel.NA=""']))).toEqual(['y', 'n']);
  });

  test('does not outvote the raters', async () => {
    const setup = { data: 'text,r1,r2,r3\nx,a,NA,NA\ny,b,b,NA\n', set: ['data.label=[r1, r2, r3]'] };
    expect(await stopOf(setup)).toContain('data.csv:2:1: The gold value "NA", seen 3 times,');
    expect(await goldOf({ ...setup, set: [...setup.set, 'data.relabel.NA=""'] })).toEqual(['a', 'b']);
  });

  test.each([[['EU', 'NA']], [['a', 'b', 'None']], [['+', '-', '0']]])(
    'is a label among %j',
    async (values) => {
      expect(await goldOf(withGold(values))).toEqual(values);
    },
  );
});

describe('a rare value beside a common one', () => {
  const beside = (common: string, amount: number, rare: string[]) =>
    withGold([...times(amount, common), ...times(5, 'other'), ...rare]);

  test.each<[string, number, string[]]>([
    ['spam', 20, ['spma']],
    ['spam', 40, ['spm', 'spm']],
    ['spam', 20, ['Spaam']],
    ['good', 2, ['Good.']],
    ['not spam', 9, times(5, 'not_spam')],
  ])('%s, seen %i times, stops %j', async (common, amount, rare) => {
    expect(await stopOf(beside(common, amount, rare))).toContain(`may be "${common}" mistyped`);
  });

  test.each<[string, number, string[]]>([
    ['spam', 19, ['spma']],
    ['spam', 99, times(3, 'spma')],
    ['ham', 99, ['hum']],
    ['1000', 99, ['1001']],
    ['topic_1', 99, ['topic_2']],
    ['type A', 99, ['type B']],
    ['relevant', 99, ['irrelevant']],
  ])('%s, seen %i times, leaves %j a label', async (common, amount, rare) => {
    expect((await goldOf(beside(common, amount, rare))).at(-1)).toBe(rare[0]);
  });
});

test('a comma in a number is a decimal point where semicolons stand between cells', async () => {
  const data = 'text;label;guess;weight\nw;1,00;1;0,5\nx;0;0,0;0,5\ny;2,5;2,50;0,5\nz;1;1,00;1\n';
  expect(await pairsOf({ data })).toEqual(['1 1', '0 0', '2.5 2.5', '1 1']);
  expect(await pairsOf({ data, set: ['labels=[0, 1, "2,5"]', 'data.where.weight=0.5'] })).toEqual([
    '1 1',
    '0 0',
    '2,5 null',
  ]);
  expect(await stopOf({ data: 'text,label\nx,"1,0"\ny,0\n', set: ['labels=[0, 1]'] })).toContain(
    '"1,0" is not a label',
  );
});

describe('labels that were turned down', () => {
  const prodigy = [
    ['a', 'accept'],
    ['b', 'reject'],
    ['b', 'accept'],
    ['a', 'ignore'],
  ].map(([label, answer]) => ({ label, answer }));
  const responses: [string[], string[]][] = [
    [['a'], ['submitted']],
    [['b'], ['discarded']],
    [
      ['a', 'a', 'b'],
      ['discarded', 'draft', 'submitted'],
    ],
  ];
  const flat = responses.map(([values, states]) => ({
    'team.responses': values,
    'team.responses.status': states,
  }));
  const nested = responses.map(([values, states]) => ({
    team: values.map((value, i) => ({ value, user_id: i, status: states[i] })),
  }));
  const whole = [
    ['a', 'Validated'],
    ['a', 'Discarded'],
    ['b', 'Validated'],
  ].map(([annotation, status]) => ({ annotation, status }));

  test.each<[string, object[], string, string]>([
    ['in Prodigy', prodigy, 'label', '{ answer: accept }'],
    ["in Argilla's flat export", flat, 'team.responses', '{ team.responses.status: submitted }'],
    ["in Argilla's nested export", nested, 'team.responses', '{ team.responses.status: submitted }'],
    ["with Argilla's whole record", whole, 'annotation', '{ status: validated }'],
  ])('%s stop a run until where leaves them out', async (_, rows, gold, where) => {
    const set = [`data.label=${gold}`];
    expect(await stopOf(jsonLines(rows, set))).toMatch(new RegExp(`d\\.jsonl:2:1: .*data\\.where: ${where}`));
    expect(await goldOf(jsonLines(rows, [...set, `data.where=${where}`]))).toEqual(['a', 'b']);
  });

  test('stop under a where that keeps some, and among the examples', async () => {
    expect(await stopOf(jsonLines(prodigy, ['data.where.answer=[accept, ignore]']))).toContain('"ignore"');
    expect(await stopOf({ ...jsonLines(prodigy), set: ['examples=d.jsonl'] })).toContain(
      'examples.from.where',
    );
  });

  test("include the rows that Prodigy's yes-or-no questions skipped, unless a setting says otherwise", async () => {
    const binary = (...set: string[]) => jsonLines(prodigy, ['data.label=answer', ...set]);
    const answered = ['accept', 'reject', 'accept'];
    expect(await stopOf(binary())).toMatch(/d\.jsonl:4:1: .*data\.where: { answer: \[accept, reject\] }/);
    expect(await goldOf(binary('data.where.answer=[accept, reject]'))).toEqual(answered);
    expect(await goldOf(binary('data.relabel.ignore=""'))).toEqual(answered);
    expect(await goldOf(binary('labels=[accept, reject, ignore]'))).toEqual([...answered, 'ignore']);
  });

  test('are not looked for in a column that only has the name', async () => {
    expect(
      await goldOf({ data: 'text,label,answer,status\nx,a,reject,draft\ny,b,Paris,completed\n' }),
    ).toEqual(['a', 'b']);
  });
});

test('where and relabel take the value as it is written, where the column has that', async () => {
  const data = 'text,version,label\nw,3.1,3.1\nx,3.10,3.10\ny, 3.1 ,2.0\nz,2.50,2\n';
  expect(await goldOf({ data, set: ['data.where.version="3.1"'] })).toEqual(['3.1', '2']);
  expect(await goldOf({ data, set: ['data.where.version=[3.10, 2.5]'] })).toEqual(['3.10', '2']);
  expect(await goldOf({ data, set: ['data.relabel={ "3.1": old, 2: older }'] })).toEqual([
    'old',
    '3.10',
    'older',
    'older',
  ]);
  expect(await stopOf({ data, set: ['labels=[3.1, 2]'] })).toContain('"3.10" is not a label');
});

test.each([
  ['text,label\nx,a\ny,b\nz,NA\n', ['Treat "NA" as no label', 'Keep "NA" as a label']],
  [
    'text,label\nx,good\ny,bad\nz,good.\n',
    ['Count "good." as "good"', 'Treat "good." as no label', 'Keep "good." as a label'],
  ],
  ['text,label,answer\nx,a,accept\ny,b,accept\nz,b,reject\n', ['Leave out the labels that were turned down']],
])('each quick fix for %j leaves a prompt that runs', async (data, titles) => {
  const folder = scratchFolder({ 'data.csv': data });
  const file = path.join(folder, 'p.prompty');
  const plan = (text: string) => planRuns({ file, text, overrides: [] }, diskFiles(folder));
  const fixes = fixesFor((await plan(promptText())).diagnostics[0]!, file, promptText());
  expect(fixes.map(({ title }) => title)).toEqual(titles);
  for (const fix of fixes) expect((await plan('text' in fix ? fix.text : '')).diagnostics).toEqual([]);
});
