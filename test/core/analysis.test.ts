import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import stored from '../fixtures/comparisons.json';
import { confidenceReport, describeCoverage } from '../../src/core/analysis/confidence';
import { slicesOf } from '../../src/core/analysis/slices';
import { excess, wordsIn, wordsOfMistakes } from '../../src/core/analysis/words';
import { judgeRun } from '../../src/core/runs/judge';
import { outcomesOnly } from '../../src/core/runs/outcome';
import type { Run } from '../../src/core/runs/run';
import { summarize } from '../../src/core/runs/summary';
import { confusedPairs, mostConfusedLabels } from '../../src/core/tasks/single/confusion';
import { RunExplorer } from '../../src/core/views/explorer';
import { firstQuery, type RowQuery } from '../../src/core/views/resultsPage';
import { columnRun } from '../support/runs';

const csv = (...rows: string[]) => `text,guess,label\n${rows.join('\n')}\n`;
const times = (amount: number, row: (i: number) => string) =>
  Array.from({ length: amount }, (_, i) => row(i));
const near = (values: number[]) => values.map((value) => expect.closeTo(value, 10) as number);
const viewOf = (run: Run, query: Partial<RowQuery>) => new RunExplorer(run).view({ ...firstQuery, ...query });

describe('words', () => {
  test.each([
    ["Don't PAY twice: 42 €, see https://x.test/refund &amp; go", ['don', 'pay', 'twice', 'see', 'go']],
    ['Größe café_au lait', ['größe', 'café_au', 'lait']],
    ['我喜欢电影', ['我', '喜欢', '电影']],
  ])('in %s', (text, words) => {
    expect(wordsIn(text)).toEqual(words);
  });

  test.each(stored.excess)("their excess is statsmodels' z for $word of $all", ({ word, all, z }) => {
    const counts = ([mistakes, right]: number[]) => ({ mistakes: mistakes!, right: right! });
    expect(excess(counts(word), counts(all))).toBeCloseTo(z, 10);
  });

  test('are counted by rows, without stop words, and a word shows just its rows', async () => {
    const run = await columnRun(
      csv(
        ...times(5, (i) => `the card card is not ${i < 4 ? 'Frozen' : 'unfrozen'},b,a`),
        ...times(20, () => 'the card is here,a,a'),
        'frozen,b,b',
      ),
    );
    const [label, ...others] = await wordsOfMistakes(judgeRun(run), run.header);
    expect(others).toEqual([]);
    expect(label!.frequent.map(({ word, mistakes }) => `${word} ${mistakes}`)).toEqual([
      'card 5',
      'frozen 4',
      'unfrozen 1',
    ]);
    expect(label!.overRepresented).toEqual([{ word: 'frozen', mistakes: 4, right: 0 }]);
    expect(viewOf(run, { narrowing: { gold: 'a', word: 'frozen' } }).counts).toMatchObject({
      all: 4,
      mistakes: 4,
    });
  });

  test("lose the stop words of the data's own language", async () => {
    const run = await columnRun(
      csv('die Karte ist nicht da und der Code auch nicht,b,a', 'ich habe eine Karte,a,b'),
    );
    const words = (await wordsOfMistakes(judgeRun(run), run.header)).map(({ frequent }) =>
      frequent.map(({ word }) => word),
    );
    expect(words).toEqual([['code', 'karte'], ['karte']]);
  });
});

test('slices hold every row once, and choosing one shows the rows that it counted', async () => {
  const cell = fc.oneof(
    fc.constant(''),
    fc.integer({ min: -40, max: 40 }).map(String),
    fc.constantFrom('1.0', '2.50'),
  );
  const rows = fc.array(
    fc.tuple(
      fc.oneof({ weight: 200, arbitrary: cell }, { weight: 1, arbitrary: fc.constant('x') }),
      fc.nat(30),
      fc.boolean(),
    ),
    { minLength: 1, maxLength: 90, size: 'max' },
  );
  const property = fc.asyncProperty(rows, async (given) => {
    const lines = given.map(
      ([value, length, isRight]) => `t${'x'.repeat(length)},${value},${isRight ? 'a' : 'b'},a`,
    );
    const run = await columnRun(
      `text,value,guess,label\n${lines.join('\n')}`,
      'data: data.csv\nlabels: [a, b]',
    );
    for (const by of [1, 'length'] as const) {
      const slices = slicesOf(run.header, judgeRun(run), [by], 20)[0]!.slices.map(({ choice, figures }) => ({
        choice,
        ...figures,
      }));
      expect(slices.reduce((sum, slice) => sum + slice.rows, 0)).toBe(given.length);
      for (const { choice, rows: amount, accuracy } of slices.filter((slice) => slice.choice)) {
        const { counts } = viewOf(run, { narrowing: { slice: choice } });
        expect([counts.all, counts.right / counts.all]).toEqual([amount, accuracy]);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

describe('confidence', () => {
  let groups = 0;
  const rated = (confidence: number | null, isRight: boolean | number) => ({
    group: groups++,
    confidence,
    outcome: isRight ? ('right' as const) : ('wrong' as const),
  });

  test("the reliability bins are scikit-learn's", () => {
    const { confidences, right, accuracy, confidence } = stored.reliability;
    const { bins } = confidenceReport(confidences.map((one, i) => rated(one, right[i]!)))!;
    expect(bins.map((bin) => bin.accuracy)).toEqual(near(accuracy));
    expect(bins.map((bin) => bin.confidence)).toEqual(near(confidence));
  });

  test('coverage is of all rows, failed ones too, and equal confidences are never parted', () => {
    const report = confidenceReport([
      ...Array.from({ length: 62 }, (_, i) => rated(0.92, i >= 2)),
      ...Array.from({ length: 30 }, (_, i) => rated(0.9, i % 2)),
      ...Array.from({ length: 7 }, () => rated(null, false)),
      { ...rated(null, false), outcome: 'failed' },
    ])!;
    expect(describeCoverage(report)).toBe(
      '62% of the rows have a confidence above 0.9, and their accuracy is 97%.',
    );
    expect(report.curve).toEqual([
      { coverage: 0.62, accuracy: 60 / 62 },
      { coverage: 0.92, accuracy: 75 / 92 },
    ]);
    expect(confidenceReport([rated(null, true)])).toBeUndefined();
  });
});

test('a matrix of many labels is cut to the most confused ones, pair by pair', async () => {
  const mistakes = times(20, (i) => times(i + 1, (j) => `t${i} ${j},l${2 * i + 1},l${2 * i}`).join('\n'));
  const { figures } = summarize(await columnRun(csv(...mistakes, ...times(40, (i) => `r${i},l${i},l${i}`))));
  expect(confusedPairs(figures)[0]).toEqual({ gold: 'l38', predicted: 'l39', rows: 20, share: 20 / 21 });
  expect(
    mostConfusedLabels(figures)
      .map((i) => figures.labels[i]!.name)
      .join(' '),
  ).toBe('l38 l39 l36 l37 l34 l35 l32 l33 l30 l31 l28 l29');
});

describe('the rows of a run', () => {
  const data = csv('Pay (now),b,a', 'pay  later,a,a', 'a bill,?,b', 'other,b,b');
  const previews = (run: Run, query: Partial<RowQuery>) =>
    viewOf(run, query).rows.map(({ preview }) => preview);

  test('are searched as text, in any case and spacing, but not by their gold', async () => {
    const run = await columnRun('text,guess,label\nPay (now),x,bill\npay  later,x,bill\na bill,x,x\n');
    expect(previews(run, { narrowing: { search: '(NOW' } })).toEqual(['Pay (now)']);
    expect(previews(run, { narrowing: { search: ' pay later' } })).toEqual(['pay  later']);
    expect(previews(run, { narrowing: { search: 'bill' } })).toEqual(['a bill']);
  });

  test('are sorted and filtered, with counts for what is left', async () => {
    const run = await columnRun(data);
    expect(previews(run, {})).toEqual(['Pay (now)', 'a bill', 'pay  later', 'other']);
    expect(previews(run, { order: 'predicted' })).toEqual(['pay  later', 'Pay (now)', 'other', 'a bill']);
    expect(previews(run, { narrowing: { predicted: null } })).toEqual(['a bill']);
    expect(viewOf(run, { narrowing: { gold: 'b' } }).counts).toMatchObject({
      all: 2,
      mistakes: 1,
      right: 1,
      unparsed: 1,
    });
  });

  test('follow corrected gold, which the comparison does not take for a better prompt', async () => {
    const run = await columnRun(data);
    const explorer = new RunExplorer(run);
    explorer.compareWith(outcomesOnly(run), true, []);
    const { id } = explorer.view(firstQuery).rows[0]!;
    explorer.correct(new Map([[id, 'b']]));
    const view = explorer.view({ ...firstQuery, kind: 'corrected' });
    expect(view).toMatchObject({
      figures: { accuracy: 0.75 },
      corrections: {
        note: 'These figures follow 1 gold label corrected since the run.',
        valueBefore: 0.5,
      },
      rows: [{ gold: 'b', goldWas: 'a' }],
    });
    expect(view.comparison!.figures).toMatchObject({ fixed: 0, broke: 0 });
    explorer.correct(new Map());
    expect(explorer.view(firstQuery).figures.accuracy).toBe(0.5);
  });
});
