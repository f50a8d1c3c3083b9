import { describe, expect, test } from 'vitest';
import { slicesOf } from '../../src/core/analysis/slices';
import { compareRuns } from '../../src/core/comparison/compare';
import { describeVerdict, notesOn } from '../../src/core/comparison/describe';
import { tally } from '../../src/core/counting';
import { joinedGroups } from '../../src/core/parts/groups';
import { describeHeadline } from '../../src/core/runs/describe';
import { outcomesOf } from '../../src/core/runs/outcome';
import { summarize } from '../../src/core/runs/summary';
import { wilsonInterval } from '../../src/core/statistics/wilson';
import { rank } from '../../src/core/studies/ranking';
import { beatsMajority } from '../../src/core/tasks/measure';
import { describeInLens } from '../../src/core/views/lensTitle';
import { outlineOf } from '../../src/core/views/runView';
import { guessesOf, withRareFound, withRareLost } from '../support/guesses';
import { planned, promptText } from '../support/prompts';
import { columnRun } from '../support/runs';

const plain = 'data: data.csv';

async function compared(first: string, second: string, settings = plain) {
  const runs = [await columnRun(first, settings), await columnRun(second, settings)].map((run) =>
    outcomesOf(run),
  );
  // Runs are ranked together only if they are on one file.
  runs[1]!.header.settings.data = runs[0]!.header.settings.data;
  return { runs, comparison: compareRuns(runs[0]!, runs[1]!).comparison! };
}

describe('a rare label that is lost', () => {
  test("is part of the verdict's sentence where no metric is chosen", async () => {
    const { comparison, runs } = await compared(withRareFound, withRareLost);
    expect(comparison.verdict).toBe('no clear difference');
    expect(describeVerdict(comparison)).toBe(
      'No clear difference in accuracy, but recall of "rare" fell from 0.68 to 0.00',
    );
    expect(describeInLens(runs[1]!, { change: comparison, isOneOfSeveral: false }).title).toContain(
      'but rare got worse',
    );
  });

  test.each(['macroF1', 'kappa', 'mcc', 'f1', 'recall', 'precision'])(
    'is worse by %s, and ranks below',
    async (metric) => {
      const { comparison, runs } = await compared(
        withRareFound,
        withRareLost,
        `${plain}\nmetric: ${metric}\npositive: rare`,
      );
      expect(comparison).toMatchObject({ verdict: 'worse', metric: { name: metric }, recallFalls: [] });
      expect(comparison.difference).toBeCloseTo(
        comparison.metric.values[1] - comparison.metric.values[0],
        12,
      );
      expect(comparison.interval[1]).toBeLessThan(0);
      expect(rank(runs)[0]!.entries.map(({ standing }) => standing)).toEqual(['best', 'worse']);
    },
  );

  test('is not found in a few rows that changed by chance', async () => {
    const second = guessesOf(
      ['rare', 'rare', 12],
      ['rare', 'common', 13],
      ['common', 'rare', 15],
      ['common', 'common', 260],
    );
    expect((await compared(withRareFound, second)).comparison.recallFalls).toEqual([]);
  });
});

describe('the metric', () => {
  test('leads the headline, with its interval', async () => {
    const run = await columnRun(withRareFound, `${plain}\nmetric: macroF1`);
    const { metric, macroF1 } = summarize(run).figures;
    expect(metric.value).toBeCloseTo(macroF1!, 12);
    expect(describeHeadline(run)).toMatch(/^macro F1 0\.78 \(0\.6\d–0\.8\d\)$/);
  });

  test('says so where macro F1 rests on many labels with few rows', async () => {
    const data = guessesOf(
      ...Array.from({ length: 12 }, (_, i): [string, string, number] => [`topic ${i}`, `topic ${i}`, 3]),
    );
    const cautionsBy = async (metric: string) => {
      const run = await columnRun(data, `${plain}\nmetric: ${metric}`);
      return outlineOf(run, summarize(run)).cautions;
    };
    expect(await cautionsBy('macroF1')).toEqual([expect.stringContaining('12 labels have under 10 rows')]);
    expect(await cautionsBy('accuracy')).toEqual([]);
  });

  test('weighted kappa needs the order of labels that are words, and shows it', async () => {
    const data = guessesOf(['low', 'low', 5], ['medium', 'high', 5], ['high', 'high', 5]);
    const settings = `${plain}\nmetric: weightedKappa`;
    expect((await planned({ prompt: promptText(settings), data })).messages).toEqual([
      expect.stringContaining('from the lowest to the highest'),
    ]);
    const run = await columnRun(data, `${settings}\nlabels: [low, medium, high]`);
    expect(outlineOf(run, summarize(run)).order).toBe('low < medium < high');
    expect(run.ending!.headline.metric.value).toBeCloseTo(0.8, 12);
  });

  test('of one label needs that label', async () => {
    const { messages } = await planned({ prompt: promptText(`${plain}\nmetric: recall`) });
    expect(messages).toEqual([expect.stringMatching(/^p.prompty:6:.*Name it, as in "positive: good"/)]);
  });

  test('gives way to accuracy, and says so, where the shared rows have no positive one', async () => {
    const settings = `${plain}\nlabels: [a, b, c]\nmetric: recall\npositive: c`;
    const { comparison } = await compared(
      guessesOf(['a', 'b', 20], ['b', 'b', 20]),
      guessesOf(['a', 'a', 20], ['b', 'b', 20]),
      settings,
    );
    expect(comparison).toMatchObject({ verdict: 'better', metric: { name: 'accuracy' } });
    expect(notesOn(comparison)).toEqual([
      'Recall of c is undefined on these rows, so this compares accuracy.',
    ]);
  });

  test.each([
    [withRareLost, '', false],
    [withRareFound, '', true],
    [withRareLost, 'metric: macroF1', false],
    [guessesOf(['rare', 'rare', 25], ['common', 'rare', 40], ['common', 'common', 235]), '', false],
    [
      guessesOf(['rare', 'rare', 25], ['common', 'rare', 40], ['common', 'common', 235]),
      'metric: macroF1',
      true,
    ],
  ])('is held against always answering the commonest label (%#)', async (data, setting, beats) => {
    const run = await columnRun(data, `${plain}\n${setting}`);
    expect(beatsMajority(run.ending!.headline.metric)).toBe(beats);
    expect(
      describeInLens(run, { isOneOfSeveral: false }).tooltip.includes(
        'does not beat always answering "common"',
      ),
    ).toBe(!beats);
  });
});

describe('groups', () => {
  /** Six texts, each with a row for three raters. The first `wrong` texts are guessed wrong. */
  const rated = (wrong: number) =>
    [
      'text,rater,label,guess',
      ...[0, 1, 2, 3, 4, 5].flatMap((text) => {
        const gold = text % 2 ? 'a' : 'b';
        return ['x', 'y', 'z'].map(
          (rater) => `This is post ${text},${rater},${gold},${text < wrong ? 'other' : gold}`,
        );
      }),
    ].join('\n');

  test('copies of a text are one unit, with no setting', async () => {
    const { comparison, runs } = await compared(rated(2), rated(0));
    expect(comparison).toMatchObject({
      rows: 18,
      groups: 6,
      fixed: 6,
      pValue: 0.5,
      verdict: 'no clear difference',
    });
    expect(rank(runs)[0]!.entries[0]).toMatchObject({ standing: 'not clearly worse', pValue: 0.5 });
    expect(runs[1]!.ending!.headline.accuracyInterval![0]).toBeCloseTo(wilsonInterval(6, 6)[0], 9);
  });

  test('data.group widens every interval, and weakens the test, where its rows go together', async () => {
    const byQuery = (wrong: number) =>
      [
        'text,query,label,guess',
        ...Array.from(
          { length: 600 },
          (_, i) =>
            `This is passage ${i},q${i % 30},${i % 4 < 2 ? 'a' : 'b'},${i % 30 < wrong ? '?' : i % 4 < 2 ? 'a' : 'b'}`,
        ),
      ].join('\n');
    const [alone, grouped] = [
      await compared(byQuery(9), byQuery(6)),
      await compared(byQuery(9), byQuery(6), 'data: { file: data.csv, group: query }'),
    ];
    expect([alone.comparison.verdict, grouped.comparison.pValue]).toEqual(['better', 0.25]);
    const widthsOf = ({ runs: [run], comparison }: typeof alone) =>
      [
        run!.ending!.headline.accuracyInterval!,
        comparison.interval,
        slicesOf(run!.header, run!.outcomes, [2])[0]!.slices[0]!.figures.accuracyInterval!,
      ].map(([low, high]) => high - low);
    widthsOf(grouped).forEach((width, i) => expect(width).toBeGreaterThan(2.5 * widthsOf(alone)[i]!));
  });

  test('rows that either of two runs groups are a group', () => {
    const joined = joinedGroups([0, 0, 2, 3, 4], [0, 1, 1, 3, 4]);
    expect([...tally(joined).values()]).toEqual([3, 1, 1]);
  });
});
