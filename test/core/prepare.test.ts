import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cleanRows } from '../../src/core/data/text';
import { agreementOf } from '../../src/core/gold/agreement';
import type { Plan } from '../../src/core/plans/plan';
import { examplesShownTo } from '../../src/core/prompt/boundPrompt';
import type { Cleaning } from '../../src/core/settings/datasetSchema';
import { outsideFile } from '../support/outsideFiles';
import { planned, planOf, promptText } from '../support/prompts';

const golds = ({ rows }: Plan) => rows.toSorted((a, b) => a.index - b.index).map(({ gold }) => gold);
const numbered = (rows: number, name = 'row') =>
  `text,label\n${Array.from({ length: rows }, (_, i) => `${name} ${i},${i % 4 ? 'a' : 'b'}\n`).join('')}`;
const fewShot = promptText(
  undefined,
  '{% for e in examples %}{{ e.text }}: {{ e.expected }}\n{% endfor %}{{ text }}',
);

describe('where', () => {
  const data = 'text,lang,year,label\na,en,2020,x\nb, EN,2021.0,y\nc,es,2021,z\nd,,2021,x\n';

  test('matches as labels do, needs every column to pass, and decides the default labels', async () => {
    const plan = await planOf({ data, set: ['data.where={ lang: [en, ""], Year: 2021 }'] });
    expect([golds(plan), plan.header.labels.length, plan.header.counts.filteredOut]).toEqual([
      ['y', 'x'],
      2,
      2,
    ]);
  });

  test('a value that no row has is an error, alone or in a list', async () => {
    expect((await planned({ data, set: ['data.where.lang=eng'] })).messages).toEqual([
      'No row has "eng" in the column "lang". Did you mean "en"?',
    ]);
    const { plans, messages } = await planned({ data, set: ['data.where.lang=[en, fr]'] });
    expect([plans.length, messages]).toEqual([0, [expect.stringMatching(/^No row has "fr"/)]]);
  });
});

describe('raters', () => {
  test.each([
    ['columns', 'text,r1,r2,r3\na,x,X,y\nb,x,y,\nc,,,\nd,,y,\n', '[r1, r2, r3]'],
    ['JSON lists', 'text,r\na,"[""x"", ""X"", ""y""]"\nb,"[""x"",""y"",null]"\nc,[]\nd,"[""y""]"\n', 'r'],
    ['Python lists', `text,r\na,"['x', 'X', 'y']"\nb,"['x', 'y', None]"\nc,\nd,y\n`, 'r'],
    ['NumPy arrays', "text,r\na,['x' 'X' 'y']\nb,['x' 'y']\nc,[]\nd,['y']\n", 'r'],
  ])('in %s: the majority wins, and ties and blanks are counted', async (_, data, label) => {
    const plan = await planOf({ data, set: [`data.label=${label}`, 'labels=[x, y]'] });
    expect(golds(plan)).toEqual(['x', 'y']);
    expect(plan.header.counts).toMatchObject({ read: 4, tied: 1, withoutGold: 1, planned: 2 });
  });

  test.each([
    ['[nan  1.  1.]', '1'],
    ['[ True  True False]', 'True'],
    ['"[np.int64(1), np.int64(0), np.int64(0)]"', '0'],
  ])('in the NumPy array %s choose %s', async (cell, gold) => {
    expect(golds(await planOf({ data: `text,label\na,${cell}\nb,other\n` }))[0]).toBe(gold);
  });

  test('vote after relabel', async () => {
    const data = 'text,label\na,[2 3 0]\nb,"[0, 1.0, 3]"\nc,[9]\n';
    const plan = await planOf({ data, set: ['data.relabel={ 0: no, 1: no, 2: yes, 3: yes, 9: "" }'] });
    expect([golds(plan), plan.header.counts.withoutGold]).toEqual([['yes', 'no'], 1]);
  });

  test('a label in brackets is no list, and an outvoted typo is still an error', async () => {
    expect(golds(await planOf({ data: 'text,label\na,[x]\nb,y\n', set: ['labels=["[x]", y]'] }))).toEqual([
      '[x]',
      'y',
    ]);
    const { messages } = await planned({ data: 'text,label\na,"[x, x, z]"\n', set: ['labels=[x, y]'] });
    expect(messages[0]).toContain('data.csv:2:1: The gold value "z"');
  });

  test("no rater's column reaches the prompt", async () => {
    const prompt = promptText('data: { file: data.csv, label: [r1, r2] }', '{{ text }}{{ r2 }}');
    expect((await planned({ prompt, data: 'text,r1,r2\na,x,x\nb,y,y\n' })).messages[0]).toContain(
      'gold column',
    );
  });

  test("agreement is Krippendorff's alpha, with missing votes", () => {
    // By hand: 7 votes, 4 a and 3 b. The coincidences that differ sum to 2, against 2 x 4 x 3 / 6 = 4 by chance.
    const agreement = agreementOf([['a', 'a'], ['b', 'b'], ['a', 'a', 'b'], ['b']])!;
    expect(agreement).toMatchObject({ rows: 3, raters: 3, unanimous: 2 });
    expect([agreement.pairwise, agreement.alpha]).toEqual([
      expect.closeTo(5 / 7, 12),
      expect.closeTo(0.5, 12),
    ]);
    expect([agreementOf([['a']]), agreementOf([['a', 'a']])!.alpha]).toEqual([null, null]);
  });
});

test('a header that data.columns would make a row of is warned of', async () => {
  const { messages } = await planned({
    data: 'tweet,gold\na,x\nb,y\nc,x\n',
    set: ['data.columns=[text, label]'],
  });
  expect(messages).toEqual([expect.stringContaining('If it is a header, set data.header to 1')]);
});

const exist = outsideFile('data/exist/test.json');

test.skipIf(!exist)('EXIST in English comes to 286 rows, with 26 ties', async () => {
  const set = [
    `data={ file: "${exist!}", label: labels_task1, where: { lang: en }, inputs: { text: tweet } }`,
  ];
  const plan = await planOf({ set });
  expect(plan.header.counts).toMatchObject({ read: 312, tied: 26, planned: 286 });
  expect(golds(plan).filter((gold) => gold === 'YES')).toHaveLength(126);
});

test.each<[Cleaning[], string, string]>([
  [['urls'], 'see https://a.b/c?d=1 and www.e.org', 'see and'],
  [['mentions'], '@ann write to bo@c.de, @Émile!', 'write to bo@c.de, !'],
  [['hashtags'], 'we are #1 in C# #WorldCup2022', 'we are #1 in C#'],
  [['emoji'], 'good👍🏽bad 👩‍👩‍👧 🇧🇷 3', 'good bad 3'],
  [['nonletters'], "don't pay 5€/día, किताब", 'dont pay día किताब'],
  [['whitespace', 'lowercase'], ' A\n\tB ', 'a b'],
  [['nonletters', 'urls'], 'go http://a.b', 'go'],
  [['urls'], ' left  alone ', ' left  alone '],
])('cleaning %j: %j', (steps, text, expected) => {
  const [row] = cleanRows([{ id: '', index: 0, line: 1, cells: [text, text] }], [0], steps);
  expect(row!.cells).toEqual([expected, text]);
});

test('cleaning keeps ids, reaches the examples, and warns of a text that it empties', async () => {
  const setup = {
    prompt: fewShot,
    data: 'text,label\n@a hi,a\n@b,b\n',
    files: { 'pool.csv': numbered(8, '@x pool') },
  };
  const plain = await planOf({ ...setup, set: ['examples=pool.csv'] });
  const clean = await planOf({ ...setup, set: ['examples=pool.csv', 'data.clean=mentions'] });
  expect(clean.rows.map(({ id }) => id)).toEqual(plain.rows.map(({ id }) => id));
  expect(clean.header.examples.filter(({ text }) => /^pool \d$/.test(text!))).toHaveLength(4);
  expect(clean.header.warnings).toEqual([
    'There is no text after cleaning in 1 evaluated row, first on line 3.',
  ]);
});

describe('a split', () => {
  const split = (data: string, ...set: string[]) =>
    planOf({
      prompt: fewShot,
      data,
      set: ['data.split={ test: 0.25 }', 'examples={ pick: random }', ...set],
    });
  const idsOf = ({ rows }: Plan) => new Set(rows.map(({ id }) => id));

  test('is seeded, and comes before the limit', async () => {
    const plan = await split(numbered(160));
    const shared = async (other: Promise<Plan>) =>
      (await other).rows.filter(({ id }) => idsOf(plan).has(id)).length;
    expect(await shared(split(numbered(160), 'data.split.seed=1'))).toBeLessThan(25);
    expect(await shared(split(numbered(160), 'data.limit=12'))).toBe(12);
    expect(await shared(split(numbered(161)))).toBe(plan.rows.length);
  });

  test('loses no row, and leaves no evaluated text among the examples', async () => {
    const row = fc.tuple(
      fc.integer({ min: 0, max: 15 }),
      fc.constantFrom('text', ' TEXT'),
      fc.constantFrom('a', 'b'),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(row, { maxLength: 40 }), async (rows) => {
        const plan = await split(
          numbered(80) + rows.map(([n, word, gold]) => `${word} ${n},${gold}\n`).join(''),
        );
        const { read, training, planned: evaluated } = plan.header.counts;
        expect(training + evaluated).toBe(read);
        const pool = new Set(plan.prompt.examples!.candidates.flat().map(({ textKey }) => textKey));
        expect(plan.rows.filter(({ cells }) => pool.has(cells[0]!.trim().toLowerCase()))).toEqual([]);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  test('or a file is needed for examples', async () => {
    expect((await planned({ prompt: fewShot, set: ['examples.perLabel=1'] })).messages[0]).toContain(
      'data.split',
    );
  });
});

describe('random examples', () => {
  const drawn = async (pool: string, ...set: string[]) => {
    const setup = { prompt: fewShot, data: numbered(200), files: { 'pool.csv': pool } };
    const plan = await planOf({ ...setup, set: ['examples={ from: pool.csv, pick: random }', ...set] });
    return plan.rows.map((row) => ({ row, examples: examplesShownTo(plan.prompt, row) }));
  };
  const texts = (all: Awaited<ReturnType<typeof drawn>>) =>
    all.map(({ examples }) => examples.map(({ cells }) => cells[0]).join());

  test('are interleaved, anew for each row, evenly drawn, and never the row itself', async () => {
    const all = await drawn(numbered(40));
    for (const { row, examples } of all) {
      const labels = examples.map(({ gold }) => gold);
      expect([labels.slice(0, 2).sort(), labels.slice(2).sort()]).toEqual([
        ['a', 'b'],
        ['a', 'b'],
      ]);
      expect(new Set([row, ...examples].map(({ cells }) => cells[0])).size).toBe(5);
    }
    expect(new Set(texts(all)).size).toBeGreaterThan(195);
    // Each of the ten of "b" is expected 40 times, give or take 6.
    const uses = (i: number) =>
      all.filter(({ examples }) => examples.some(({ index }) => index === 4 * i)).length;
    expect(
      Array.from({ length: 10 }, (_, i) => uses(i)).filter((times) => Math.abs(times - 40) > 20),
    ).toEqual([]);
  });

  test('repeat under one seed, and a new candidate changes only the rows that draw it', async () => {
    const before = texts(await drawn(numbered(40)));
    expect(texts(await drawn(numbered(40), 'examples.seed=1'))).not.toEqual(before);
    const after = texts(await drawn(`${numbered(40)}new,a\n`));
    expect(after.filter((text, i) => text !== before[i] && !text.includes('new'))).toEqual([]);
  });
});
