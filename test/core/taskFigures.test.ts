import { describe, expect, test } from 'vitest';
import stored from '../fixtures/tasks.json';
import { curveOf } from '../../src/core/analysis/curves';
import { summarize } from '../../src/core/runs/summary';
import { dataSaying, rounded, scriptedRun, type Said } from '../support/taskRuns';

interface Case {
  task: string;
  labels: string;
  gold: string;
}

const settingsOf = ({ task, labels }: Case) => [
  `task: ${task}`,
  ...(labels ? [`labels: [${[...labels].join()}]`] : []),
];
const valueOf = ({ task }: Case, value: string) => (task === 'multiple' ? [...value] : value);
const goldOf = (one: Case) =>
  one.gold.split(',').map((gold) => (one.task === 'multiple' ? JSON.stringify([...gold]) : gold));
const summaryOf = async (rows: [Said, ...string[]][], settings: string[], columns?: string[]) =>
  summarize(await scriptedRun(dataSaying(rows, columns), settings.join('\n')));

test.each(stored.cases)("the figures of $task are scikit-learn's and SciPy's for $name", async (one) => {
  const replies = one.predicted
    .split(',')
    .map((value) =>
      value === '?'
        ? '{"what": "?"}'
        : one.task === 'multiple'
          ? JSON.stringify([...value])
          : value || 'none',
    );
  const rows = goldOf(one).map((gold, i): [Said, string] => [replies[i]!, gold]);
  const { figures } = await summaryOf(rows, [...settingsOf(one), 'answer: { mode: generate }']);
  expect(rounded(figures)).toMatchObject(rounded(one.figures));
  expect(figures.unparsed).toBe(one.predicted.split('?').length - 1);
});

test('each field has the figures of its own task, and a row is right only if every field is', async () => {
  const { fields } = stored;
  const rows = goldOf(fields[0]!).map((_, i): [Said, ...string[]] => {
    const values = fields.map((field) => [field, field.predicted.split(',')[i]!] as const);
    const given = values.filter(([, value]) => value !== '?');
    return [
      JSON.stringify(Object.fromEntries(given.map(([field, value]) => [field.name, valueOf(field, value)]))),
      ...fields.map((field) => goldOf(field)[i]!),
    ];
  });
  const { figures } = await summaryOf(
    rows,
    ['fields:', ...fields.map((field) => `  ${field.name}: { ${settingsOf(field).join(', ')} }`)],
    fields.map(({ name }) => name),
  );
  expect(rounded(figures)).toMatchObject(
    rounded({
      ...stored.everyField,
      fields: fields.map(({ name, figures: own }) => ({ name, figures: own })),
    }),
  );
});

describe.each(stored.scored)('scores for $task', (one) => {
  const data = dataSaying(
    goldOf(one).map((gold, i) => {
      const shares = one.scores.map((own) => own[i]!);
      return [one.task === 'single' ? [shares[0]!, 1 - shares[0]!] : shares, gold];
    }),
  );
  const runWith = (...more: string[]) =>
    scriptedRun(data, [...settingsOf(one), 'positive: a', ...more].join('\n'));

  test("give scikit-learn's figures, and with unsure its figures on the other rows", async () => {
    expect(rounded(summarize(await runWith()).figures)).toMatchObject(rounded(one.figures));
    const { figures } = summarize(await runWith(`unsure: { below: ${one.unsure} }`));
    const { deferred, rows, accuracy } = one.deferring;
    expect(deferred / rows).toSatisfy((share: number) => share > 0.2 && share < 0.8);
    expect(rounded(figures)).toMatchObject(
      rounded({ ...one.deferring, metric: { value: accuracy, deferred: deferred / rows } }),
    );
  });

  test("give points of scikit-learn's curve, and leave out only those that are no better", async () => {
    const run = await runWith();
    for (const [i, { points: all, averagePrecision }] of one.curves.entries()) {
      const curve = curveOf(run.header, summarize(run).judged, one.labels[i]!)!;
      expect(curve.averagePrecision).toBeCloseTo(averagePrecision, 9);
      for (const { threshold, precision, recall } of curve.points)
        expect(rounded([precision, recall])).toEqual(
          rounded(all.findLast(([least]) => least! >= threshold)!.slice(1)),
        );
      for (const [, precision, recall] of all)
        expect(
          curve.points.some((point) => point.precision > precision! - 1e-9 && point.recall > recall! - 0.04),
        ).toBe(true);
    }
  });

  test("give a point's precision and recall once its threshold is set", async () => {
    const run = await runWith();
    for (const { threshold, ...point } of curveOf(run.header, summarize(run).judged, 'a')!.points) {
      const { figures } = summarize(await runWith(`answer: { threshold: { a: ${threshold} } }`));
      expect(figures.labels[0]).toMatchObject(point);
    }
  });
});

test('labels that go wrong together are counted by row, the commonest pair first', async () => {
  const { figures } = await summaryOf(
    [
      ['b', 'a'],
      ['b, c', 'a,c'],
      ['none', 'a,c'],
      ['a, b', 'a'],
      ['who knows', 'a,b,c'],
    ],
    ['task: multiple', 'answer: { mode: generate }'],
  );
  expect(figures.labelErrors).toEqual([
    { missed: ['a'], added: ['b'], rows: 2 },
    { missed: ['a', 'c'], added: [], rows: 1 },
  ]);
});

test('values are counted by what was expected and what was given', async () => {
  const kinds = { 'X1/x1': 1, 'x2/x1': 2, 'none/x1': 3, 'x1/': 4, 'none/': 5, '{"a": 1}/x1': 6 };
  const rows = Object.entries(kinds).flatMap(([row, times]) =>
    Array.from({ length: times }, () => row.split('/') as [string, string]),
  );
  expect((await summaryOf(rows, ['task: text'])).figures).toMatchObject({
    unparsed: 6,
    values: {
      rows: { found: 1, other: 2, missed: 3, invented: 4, rightlyNone: 5 },
      precision: 1 / 7,
      recall: 1 / 12,
    },
  });
});

test('valid JSON is the share of replies that a parser takes as they are', async () => {
  const replies = ['{"team": "a"}', '```json\n{"team": "a"}\n```', "{'team': 'a'}", '{"team": "a"', 'a'];
  const { figures } = await summaryOf(
    replies.map((reply) => [reply, 'a']),
    ['fields: { team: { labels: [a, b] } }'],
    ['team'],
  );
  expect(figures).toMatchObject({ validJson: 0.2, right: 3, unparsed: 2 });
});

describe('grades', () => {
  const gradesOf = async (pairs: string, labels = '') => {
    const rows = pairs.split(' ').map((pair) => pair.split('>').reverse() as [string, string]);
    return (await summaryOf(rows, ['task: graded', 'answer: { mode: generate }', labels])).figures;
  };

  test('that are numbers are in their order, and are as far apart as the numbers', async () => {
    const figures = await gradesOf('10>10 -5>0 5>-5 0>0');
    expect(figures.labels.map(({ name }) => name)).toEqual(['-5', '0', '5', '10']);
    expect(figures.grades).toMatchObject({ meanAbsoluteError: 15 / 4, withinOne: 3 / 4 });
  });

  test('that are words are a step apart', async () => {
    expect((await gradesOf('low>high mid>low high>high', 'labels: [low, mid, high]')).grades).toMatchObject({
      meanAbsoluteError: 1,
      withinOne: 2 / 3,
    });
  });

  test('give the same figures when they are listed from the highest down', async () => {
    const pairs = '0>1 1>1 2>0 3>3 3>2 1>?';
    expect(rounded((await gradesOf(pairs, 'labels: [3, 2, 1, 0]')).grades)).toEqual(
      rounded((await gradesOf(pairs)).grades),
    );
  });

  test('are not within one of each other just because no row has the grade between them', async () => {
    expect((await gradesOf('0>0 1>3 3>1 3>3')).grades).toMatchObject({
      meanAbsoluteError: 1,
      withinOne: 0.5,
    });
  });
});
