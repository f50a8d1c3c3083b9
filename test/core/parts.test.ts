import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isCorrectable } from '../../src/core/correction/cellToCorrect';
import { goldNow } from '../../src/core/correction/rowsNow';
import { tally } from '../../src/core/counting';
import type { LabelledRow } from '../../src/core/data/dataset';
import { limitRows } from '../../src/core/parts/limit';
import type { Plan } from '../../src/core/plans/plan';
import { diskFiles } from '../../src/node/files';
import { planOf, planned, promptText, type Setup } from '../support/prompts';
import { columnRun } from '../support/runs';
import { scratchFolder } from '../support/scratch';

interface Line {
  text: string;
  label: string;
  query?: string;
}

const labels = ['good', 'bad', 'odd'];
const linesOf = (amount: number): Line[] =>
  Array.from({ length: amount }, (_, i) => ({
    text: `This is review ${i}`,
    label: labels[i % 7 === 0 ? 2 : i % 2]!,
    query: `q${Math.floor(i / 10)}`,
  }));
const csvOf = (lines: Line[]) =>
  ['text,label,query', ...lines.map(({ text, label, query = '' }) => `"${text}",${label},${query}`)].join(
    '\n',
  );
const fewShot = '{% for one in examples %}{{ one.text }} {{ one.expected }}{% endfor %}\nuser:\n{{ text }}';
const both = 'split: { dev: 0.3, test: 0.3 }';
const placesOf = ({ rows }: Plan) => rows.map(({ index }) => index).sort((a, b) => a - b);

function setupOf(data: Line[] | string, settings = both, more: Setup = {}): Setup {
  const prompt = promptText(
    `data: { file: data.csv, ${settings} }\nlabels: [good, bad, odd]\nexamples: { perLabel: 2 }`,
    fewShot,
  );
  return { prompt, data: typeof data === 'string' ? data : csvOf(data), ...more };
}

/** The places in the file of each part's rows. */
async function partsOf(...given: Parameters<typeof setupOf>) {
  const setup = setupOf(...given);
  return { dev: placesOf(await planOf(setup)), test: placesOf(await planOf({ ...setup, split: 'test' })) };
}

describe('a split by shares', () => {
  test('gives parts of about those sizes, which share no row with each other or with the examples', async () => {
    const setup = setupOf(linesOf(1000));
    const [dev, final] = [await planOf(setup), await planOf({ ...setup, split: 'test' })];
    expect([dev.header.split, final.header.split]).toEqual(['dev', 'test']);
    for (const { rows } of [dev, final]) expect(Math.abs(rows.length - 300)).toBeLessThan(45);
    expect(dev.header.counts).toMatchObject({
      otherPart: final.rows.length,
      training: 1000 - dev.rows.length - final.rows.length,
    });
    expect(final.header.examples).toEqual(dev.header.examples);
    const ids = [...dev.rows, ...final.rows, ...dev.header.examples].map(({ id }) => id);
    expect(new Set(ids).size).toBe(ids.length);
  });

  test('puts these rows in these parts in every later release', async () => {
    expect(await partsOf(linesOf(20), 'split: { dev: 0.3, test: 0.3, seed: 4 }')).toMatchInlineSnapshot(`
      {
        "dev": [
          0,
          1,
          3,
        ],
        "test": [
          2,
          4,
          6,
          7,
          12,
          13,
          15,
          17,
          18,
        ],
      }
    `);
  });

  test('moves no row when labels are corrected, rows are added, or columns, the template or the cleaning change', async () => {
    const lines = linesOf(120);
    const before = await partsOf(lines);
    const relabelled = lines.map((line, i) => (i % 3 ? line : { ...line, label: 'odd' }));
    expect(await partsOf(relabelled)).toEqual(before);
    const longer = await partsOf(linesOf(150));
    expect(longer.dev.filter((index) => index < 120)).toEqual(before.dev);
    expect(longer.test.filter((index) => index < 120)).toEqual(before.test);
    const annotated = csvOf(lines).replace(/$/gm, (_, at: number) =>
      at < 20 ? ',reasoning,uuid' : `,a long account of why the model said so ${at},${String(at).repeat(12)}`,
    );
    expect(await partsOf(annotated)).toEqual(before);
    expect(await partsOf(lines, `${both}, clean: nonletters`)).toEqual(before);
    expect(await partsOf(lines, `${both}, text: text`)).toEqual(before);
    const prompt = promptText(`data: { file: data.csv, ${both} }`, 'user:\n{{ query }} {{ text }}');
    expect(await partsOf(lines, both, { prompt })).toEqual(before);
  });

  test("moves no row of one part when the other's share changes", async () => {
    const { dev, test: final } = await partsOf(linesOf(120));
    expect((await partsOf(linesOf(120), 'split: { dev: 0.5, test: 0.3 }')).test).toEqual(final);
    expect((await partsOf(linesOf(120), 'split: { dev: 0.3, test: 0.5 }')).dev).toEqual(dev);
    expect(placesOf(await planOf(setupOf(linesOf(120), 'split: { test: 0.3 }')))).toEqual(final);
  });

  test('keeps copies together, whatever their case, punctuation, links and mentions', async () => {
    const lines = linesOf(60);
    const copies = lines.map((line, i) => ({
      ...line,
      text: `@user${i} ${line.text.toUpperCase()}! https://t.co/${i}`,
    }));
    const { dev } = await partsOf([...lines, ...copies]);
    expect(dev.filter((index) => index >= 60).map((index) => index - 60)).toEqual(
      dev.filter((index) => index < 60),
    );
  });

  test('keeps a group together', async () => {
    const { dev, test: final } = await partsOf(linesOf(300), `${both}, group: query`);
    for (const part of [dev, final])
      expect([...tally(part.map((index) => Math.floor(index / 10))).values()]).toEqual(
        Array(part.length / 10).fill(10),
      );
  });

  test('does not go by predictions or a language, in a file without a text', async () => {
    const data = [
      'guess,lang,label',
      ...linesOf(200).map(({ label }, i) => `${label},${i % 2 ? 'en' : 'de'},${label}`),
    ].join('\n');
    const { rows, groups } = await planOf({
      prompt: promptText(`data: { file: data.csv, ${both} }\nmodel: { column: guess }`, ''),
      data,
    });
    expect(new Set(rows.map(({ cells }) => cells.slice(0, 2).join())).size).toBe(4);
    expect(groups.size).toBe(0);
  });

  test('a label with too few training rows gives the examples that it has, and the run says so', async () => {
    const { header } = await planOf(setupOf(linesOf(60), both, { set: ['examples.perLabel=8'] }));
    const shown = tally(header.examples.map(({ gold }) => gold));
    expect(shown.get('odd')).toBeLessThan(8);
    expect(header.warnings.join()).toContain(`${shown.get('odd')!} of "odd"`);
  });

  test('takes no example from the dev or test part, even if examples.from names the file itself', async () => {
    const { dev, test: final } = await partsOf(linesOf(120));
    const { header } = await planOf(
      setupOf(linesOf(120), both, { set: ['examples={ from: data.csv, perLabel: 4 }'] }),
    );
    expect(header.examples.filter(({ line }) => [...dev, ...final].includes(line - 2))).toEqual([]);
  });

  test.each([
    ['split: { dev: 0.6, test: 0.6 }', 'add up to more than 1'],
    ['split: { seed: 1 }', 'needs shares'],
    ['split: { test: 0.5, column: query }', 'both shares and a column'],
    ['split: { dev: 0.5, test: 0.5 }', 'no row in the training part'],
    ['split: { dev: 0.001 }', 'falls in the dev part'],
    [`${both}, group: label`, 'data.group names the gold column'],
    [`${both}, group: querry`, 'Did you mean "query"?'],
  ])('%s is refused', async (settings, cause) => {
    expect((await planned(setupOf(linesOf(60), settings))).messages).toEqual([
      expect.stringContaining(cause),
    ]);
  });

  test('asking for a test part that is not there is an error', async () => {
    for (const settings of ['split: { dev: 0.5 }', 'limit: 9'])
      expect(
        (await planned(setupOf(linesOf(60), settings, { split: 'test', set: ['examples.from=data.csv'] })))
          .messages,
      ).toEqual([expect.stringContaining('has no test part')]);
  });
});

describe('groups', () => {
  const other = (lines: Line[]) => csvOf(lines.map((line) => ({ ...line, text: `${line.text}, again` })));

  test('in another file teach nothing if they are also evaluated', async () => {
    const withPool = (amount: number) =>
      setupOf(linesOf(50), 'group: query', {
        files: { 'train.csv': other(linesOf(amount)) },
        set: ['examples.from=train.csv'],
      });
    const { header } = await planOf(withPool(100));
    expect(header.examples.filter(({ line }) => line - 2 < 50)).toEqual([]);
    expect(header.warnings).toEqual([
      expect.stringContaining('Nothing is learned from 50 rows of train.csv'),
    ]);
    expect((await planned(withPool(50))).messages).toEqual([
      expect.stringContaining('Every row of train.csv is in a group'),
    ]);
  });

  test('are suggested where many rows share one of their texts', async () => {
    const data = csvOf(
      linesOf(200).map((line) => ({ ...line, query: `what is the answer to ${line.query!}` })),
    );
    const prompt = promptText(undefined, 'user:\n{{ query }} {{ text }}');
    expect((await planned({ prompt, data })).messages).toEqual([
      expect.stringContaining('share a text in the column "query"'),
    ]);
    expect((await planned({ prompt, data, set: ['data.group=query'] })).messages).toEqual([]);
  });
});

describe('a split by a column', () => {
  const marked = (...names: string[]) =>
    linesOf(60).map((line, i) => ({ ...line, query: names[i % names.length] }));
  const byColumn = 'split: { column: query }';

  test('takes its parts as the file names them', async () => {
    const { dev, test: final } = await partsOf(
      marked('train', 'Validation', ' TEST', 'dev', 'train'),
      byColumn,
    );
    expect([dev.slice(0, 3), final.slice(0, 3), dev.length, final.length]).toEqual([
      [1, 3, 6],
      [2, 7, 12],
      24,
      12,
    ]);
  });

  test('evaluates the test part where no row is in a dev part', async () => {
    expect((await planOf(setupOf(marked('train', 'train', 'test'), byColumn))).header).toMatchObject({
      split: 'test',
      counts: { planned: 20 },
    });
  });

  test.each([
    [['train', 'tset'], /^data.csv:3:1: .*says "tset"/],
    [['train', 'test', ''], /^data.csv:4:1: .*is blank/],
    [['train'], /No labelled row of data.csv says "dev" or "test"/],
  ])('refuses %j', async (names, message) => {
    expect((await planned(setupOf(marked(...names), byColumn))).messages).toEqual([
      expect.stringMatching(message),
    ]);
  });

  test('refuses a group that lies in two parts', async () => {
    const data = 'text,label,user,part\none,good,a,train\ntwo,bad,b,dev\nthree,odd,a,test\n';
    expect((await planned(setupOf(data, 'split: { column: part }, group: user'))).messages).toEqual([
      expect.stringMatching(/^data.csv:4:1: .*group "a", on line 2, is in the train part/),
    ]);
  });
});

describe('a limit', () => {
  const rowOf = (gold: string, index: number): LabelledRow => ({
    id: `row ${index}`,
    index,
    line: index,
    cells: [],
    gold,
  });
  const golds = fc.array(fc.constantFrom('a', 'a', 'a', 'a', 'b', 'b', 'c', 'd'), {
    minLength: 30,
    maxLength: 120,
  });
  const displaced = (before: LabelledRow[], after: LabelledRow[], except = -1) =>
    before.filter(({ index }) => index !== except && !after.some((row) => row.index === index)).length;

  test('loses at most one row to a new row, or to a corrected label among its own', () => {
    fc.assert(
      fc.property(
        golds,
        fc.integer({ min: 5, max: 29 }),
        fc.nat(),
        fc.constantFrom('a', 'b', 'c', 'd', 'e'),
        (all, size, pick, label) => {
          const rows = all.map(rowOf);
          const chosen = limitRows(rows, size);
          expect(
            displaced(chosen, limitRows([...rows, rowOf(label, rows.length)], size)),
          ).toBeLessThanOrEqual(1);
          const { index } = chosen[pick % size]!;
          expect(
            displaced(chosen, limitRows(rows.with(index, rowOf(label, index)), size), index),
          ).toBeLessThanOrEqual(1);
        },
      ),
      { seed: 1, numRuns: 300 },
    );
  });

  test('with a split, correcting an evaluated row never changes the examples', async () => {
    const lines = linesOf(200);
    const settings = `${both}, limit: 30`;
    const before = await planOf(setupOf(lines, settings));
    for (const { index, gold } of before.rows.slice(0, 10)) {
      const after = await planOf(
        setupOf(lines.with(index, { ...lines[index]!, label: gold === 'odd' ? 'good' : 'odd' }), settings),
      );
      expect(after.header.examples).toEqual(before.header.examples);
      expect(displaced(before.rows, after.rows, index)).toBeLessThanOrEqual(1);
    }
  });
});

describe('data.item', () => {
  const data = [
    'item,rater,text,label,guess',
    '1,ann,a fine film,good,good',
    '2,ann,a dull film,bad,good',
    '3,ann,an odd film,good,good',
    '1,bob,a fine film,bad,good',
    '2,bob,a dull film,,good',
    '3,bob,an odd film,bad,good',
    '1,cy,a fine film,bad,good',
    '4,cy,a new film,,good',
  ].join('\n');
  const setup = (settings = '', text = data) => ({
    prompt: promptText(`data: { file: data.csv, item: item${settings} }`),
    data: text,
  });

  test("makes one row of an item's rows, and their gold votes", async () => {
    const { rows, header } = await planOf(setup());
    expect(rows.map(({ line, gold }) => [line, gold]).sort()).toEqual([
      [2, 'bad'],
      [3, 'bad'],
    ]);
    expect(header.counts).toMatchObject({ read: 8, merged: 4, tied: 1, withoutGold: 1, planned: 2 });
  });

  test('counts only the raters that pass where, and may be the id too', async () => {
    expect(
      (await planOf(setup(', id: item, where: { rater: ann }'))).rows
        .map(({ id, gold }) => [id, gold])
        .sort(),
    ).toEqual([
      ['1', 'good'],
      ['2', 'bad'],
      ['3', 'good'],
    ]);
    expect((await planOf(setup(', id: item'))).rows).toHaveLength(2);
  });

  test('refuses an item whose rows have different texts, or no name', async () => {
    expect((await planned(setup('', data.replace('1,cy,a fine', '1,cy,a long')))).messages).toEqual([
      expect.stringMatching(/^data.csv:8:1: .*line 2.*differ in the column "text"/),
    ]);
    expect((await planned(setup('', data.replace('4,cy', ',cy')))).messages).toEqual([
      expect.stringMatching(/^data.csv:9:1: .*blank/),
    ]);
  });

  test("a run follows an edit of any rater's label, and offers no correction of a vote", async () => {
    const run = await columnRun(data, 'data: { file: data.csv, item: item }');
    const folder = scratchFolder({
      'data.csv': data.replace('1,cy,a fine film,bad', '1,cy,a fine film,good'),
    });
    const table = await diskFiles(folder).readTable(
      { file: path.join(folder, 'data.csv'), label: ['label'] },
      undefined,
    );
    expect([...goldNow(table, run).changed.values()]).toEqual(['good']);
    expect(isCorrectable(run.header, run.rows[0]!)).toBe(false);
  });
});
