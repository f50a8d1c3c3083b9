import path from 'node:path';
import { expect, test } from 'vitest';
import { runJson } from '../../src/cli/json';
import { moveRuns } from '../../src/node/store/moveRuns';
import { RunStore } from '../../src/node/store/runStore';
import { reportOn } from '../../src/report/contents';
import { toMarkdown } from '../../src/report/markdown';
import stored from '../fixtures/evidence.json';
import { counted } from '../support/counted';
import { csvOf, guessedRun } from '../support/evidence';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const { rows, lines, tied, clear } = stored.raters;
const near = (line: object) =>
  Object.fromEntries(
    Object.entries<unknown>({ ...line }).map(([key, value]) => [
      key,
      typeof value === 'number' ? expect.closeTo(value, 10) : value,
    ]),
  );
const byName = <T extends { name: string }>(all: T[] = []) =>
  all.toSorted((a, b) => a.name.localeCompare(b.name));
const names = lines.map(({ name }) => name);
const asLists = csvOf(
  'text,guess,label,who',
  rows.map(({ guess, votes, who }, i) => [`Text ${i}`, guess, votes, who]),
);

test.each([
  ['lists', asLists, 'raters: who'],
  [
    'a column for each',
    csvOf(
      `text,guess,${names.join()}`,
      rows.map(({ guess, votes, who }, i) => [
        `Text ${i}`,
        guess,
        ...names.map((name) => votes[who.indexOf(name)] ?? ''),
      ]),
    ),
    `label: [${names.join()}]`,
  ],
  [
    'a row for each',
    csvOf(
      'item,text,guess,label,who',
      rows.flatMap(({ guess, votes, who }, i) =>
        votes.map((vote, j) => [i, `Text ${i}`, guess, vote, who[j]]),
      ),
    ),
    'item: item, raters: who',
  ],
])(
  'raters in %s have the figures of scikit-learn and statsmodels, with the tied rows',
  async (_, data, settings) => {
    const json = runJson(await guessedRun(data, `data: { file: data.csv, text: text, ${settings} }`));
    expect(json).toMatchObject({ tied, rows: rows.length - tied, areRatersByPosition: false });
    expect(byName(json.raters)).toMatchObject(lines.map(near));
    expect(
      byName(json.raters).flatMap(({ name, verdict }) => (verdict === 'no clear difference' ? [] : name)),
    ).toEqual(clear);
    const { rows: votes, difference, interval } = json.allRaters!;
    expect(votes).toBe(lines.reduce((sum, line) => sum + line.rows, 0));
    expect([interval[0] < difference, difference < interval[1]]).toEqual([true, true]);
  },
);

test('without data.raters they go by position, and the report says so', async () => {
  const run = await guessedRun(asLists, 'data: { file: data.csv, text: text }');
  expect(runJson(run).raters!.map(({ name }) => name)).toEqual(['rater 1', 'rater 2', 'rater 3', 'rater 4']);
  expect(toMarkdown(await reportOn([run]))).toMatch(
    new RegExp(`includes ${tied} rows with a tied vote.*named by the position`),
  );
});

test('two raters get the kappa of each pair, on the rows where they disagree too', async () => {
  const data = csvOf(
    'text,one,two,guess',
    stored.pair.rows.map((cells, i) => [`Text ${i}`, ...cells]),
  );
  const json = runJson(
    await guessedRun(data, 'data: { file: data.csv, label: [one, two] }\ntask: graded\nlabels: [a, b, c]'),
  );
  expect(json.raters).toBeUndefined();
  expect(json.raterPairs).toMatchObject(stored.pair.pairs.map((pair) => ({ ...near(pair), rows: 80 })));
  expect(json.raterPairs!.map(({ first, second }) => `${first}, ${second}`)).toEqual([
    'one, two',
    'the model, one',
    'the model, two',
  ]);
});

test('with several labels a row, each rater gives a set', async () => {
  const votes = [
    [['a'], ['a'], ['a', 'b']],
    [['b'], ['b'], ['b']],
    [[], [], ['a']],
  ];
  const data = csvOf(
    'text,guess,label',
    votes.map((own, i) => [`Text ${i}`, ['a', 'a', '[]'][i], own]),
  );
  const { raters } = runJson(await guessedRun(data, 'data: data.csv\ntask: multiple\nlabels: [a, b]'));
  // For the first two, the others are tied on two of the rows.
  expect(raters).toMatchObject([
    { rows: 1, rater: 1, model: 0 },
    { rows: 1 },
    { rows: 3, rater: 1 / 3, model: 2 / 3 },
  ]);
});

test.each([
  ['one label a row', 'a', ''],
  ['one-hot gold', [1, 0, 0], '\nlabels: [a, b, c]'],
  ['a list of labels', ['a', 'b'], '\ntask: multiple'],
])('%s has no raters', async (_, gold, settings) => {
  const other = gold === 'a' ? 'b' : settings.includes('labels') ? [0, 1, 0] : ['b'];
  const run = await guessedRun(
    csvOf('text,guess,label', [
      ['One', 'a', gold],
      ['Two', 'a', other],
    ]),
    `data: data.csv${settings}`,
  );
  expect([run.header.raters, run.further]).toEqual([undefined, undefined]);
});

test('only tied rows of the evaluated part are asked about, and the estimate counts them', async () => {
  const data = csvOf(
    'text,label,part',
    ['dev', 'test', 'train', ''].flatMap((part) => [
      ...(part
        ? [
            [`Agreed in ${part}`, ['a', 'a', 'b', 'a'], part],
            [`Also ${part}`, ['b', 'b'], part],
          ]
        : []),
      [`Tied in ${part}`, ['a', 'a', 'b', 'b'], part],
    ]),
  );
  const project = await counted({
    settings: 'data: { file: data.csv, split: { column: part } }',
    files: { 'data.csv': data },
    reply: () => 'a',
  });
  expect((await project.estimate()).requests).toBe(3);
  const { run, sent } = await project.evaluate();
  expect(project.mock.requests.map(({ said }) => said).filter((said) => said.includes('Tied'))).toEqual([
    expect.stringContaining('Tied in dev'),
  ]);
  expect([
    run.rows.length,
    sent.requests,
    run.ending!.usage!.requests,
    run.ending!.usageOfRows!.requests,
  ]).toEqual([2, 3, 3, 2]);
});

test.each([
  [['x'], /has 1 name here, for 3 votes/],
  [['x', 'y', 'x'], /has "x" twice/],
  [['x', '', 'z'], /lacks a name/],
])('the raters %j stop the run at their line', async (who, message) => {
  const data = csvOf('text,guess,label,who', [
    ['One', 'a', ['a', 'a', 'b'], who],
    ['Two', 'a', ['b', 'b', 'b'], ['x', 'y', 'z']],
  ]);
  await expect(guessedRun(data, 'data: { file: data.csv, raters: who }')).rejects.toThrow(
    new RegExp(`data.csv:2:.*${message.source}`),
  );
  await expect(guessedRun(data, 'data: { file: data.csv, raters: whom }')).rejects.toThrow(
    'Did you mean "who"?',
  );
});

test('a run that moves to another store keeps its tied rows', async () => {
  const prompt = promptText('data: { file: data.csv, text: text }\nmodel: { column: guess }');
  const { folder, evaluate } = await counted({ files: { 'p.prompty': prompt, 'data.csv': asLists } });
  const { run } = await evaluate();
  const home = scratchFolder();
  const move = { from: path.join(folder, 'p.prompty'), to: path.join(home, 'p.prompty') };
  await moveRuns(path.join(folder, '.assay'), [move], () => path.join(home, '.assay'));
  const moved = await new RunStore(path.join(home, '.assay')).read(run.header.id);
  expect([moved.further!.length, runJson(moved).raters]).toEqual([tied, runJson(run).raters]);
});
