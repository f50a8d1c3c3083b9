import { expect, test } from 'vitest';
import { planned, planOf, type Setup } from '../support/prompts';

const lines = (amount: number, from = 0) =>
  Array.from(
    { length: amount },
    (_, i) => `This is post ${from + i},${i % 2 ? 'a' : 'b'},q${Math.floor(i / 5)}`,
  );
const csv = (rows: string[]) => ['text,label,query', ...rows].join('\n');

async function teachingOf(setup: Setup) {
  const plan = await planOf(setup);
  if (plan.model.kind !== 'learned') throw new Error('Nothing is learned.');
  return {
    ...plan,
    ...plan.model.teaching,
    texts: plan.model.teaching.rows.map(({ cells }) => cells[0]!),
    judged: plan.rows,
  };
}

test('it learns from the training part, whatever the limit and the part that is judged', async () => {
  const setup = { data: csv(lines(100)), set: ['learn=true', 'data.split={ dev: 0.3, test: 0.3 }'] };
  const [dev, final] = [
    await teachingOf(setup),
    await teachingOf({ ...setup, set: [...setup.set, 'data.limit=5'], split: 'test' }),
  ];
  expect([dev.texts.length, dev.folds]).toEqual([dev.header.counts.training, undefined]);
  expect(final.texts).toEqual(dev.texts);
});

test("another file's columns are found by name, and its copies of judged texts are left out", async () => {
  const other = [
    'label,note,text',
    ...[...lines(10, 500), ...lines(3)].map((line) => line.replace(/(.*),(.*),(.*)/, '$2,$3,$1!')),
  ].join('\n');
  for (const source of ['learn.from', 'examples.from']) {
    const { texts, header } = await teachingOf({
      data: csv(lines(20)),
      files: { 'train.csv': other },
      set: ['learn=true', `${source}=train.csv`],
    });
    expect(texts.sort()).toEqual(lines(10, 500).map((line) => `${line.split(',')[0]!}!`));
    expect(header.warnings).toEqual([expect.stringContaining('does not learn from 3 rows of train.csv')]);
  }
});

test('with no rows to learn from, no fold learns from a judged row, its group or a copy of it', async () => {
  const copies = lines(10).map((line) => line.toUpperCase().replace(/Q\d+$/, 'other'));
  const { rows, judged, folds } = await teachingOf({
    data: csv([...lines(60), ...copies]),
    set: ['learn=true', 'data.group=query'],
  });
  expect(folds!.training).toHaveLength(5);
  for (const { index, cells } of judged) {
    const seen = folds!.training[folds!.ofRow.get(index)!]!.map((i) => rows[i]!.cells[0]!.toLowerCase());
    const related = judged
      .filter((row) => row.cells[2] === cells[2])
      .map((row) => row.cells[0]!.toLowerCase());
    expect(seen.filter((text) => related.includes(text))).toEqual([]);
  }
});

test('with no training part, the dev part is cross-validated, and the test part is never learned from', async () => {
  const setup = { data: csv(lines(60)), set: ['learn={ folds: 3 }', 'data.split={ dev: 0.5, test: 0.5 }'] };
  const [dev, final] = [await teachingOf(setup), await teachingOf({ ...setup, split: 'test' })];
  expect([dev.folds!.training.length, final.folds]).toEqual([3, undefined]);
  expect(final.texts.toSorted()).toEqual(dev.judged.map(({ cells }) => cells[0]).sort());
});

test.each([
  [['learn=true', 'answer.calibrate=batch'], 'calibrates its own'],
  [['learn=true', 'data.where={ label: a }', 'labels=[a, b]'], 'too little to learn from'],
  [['learn={ folds: 1 }'], 'learn.folds must be a whole number, from 2 to 20'],
  [['learn=yes please'], 'learn must be'],
  [['learn.from=trian.csv'], 'There is no file'],
])('%j is refused', async (set, cause) => {
  expect((await planned({ data: csv(lines(20)), set })).messages).toEqual([expect.stringContaining(cause)]);
});

test('learn: false, a baseline and a column learn no readout', async () => {
  for (const set of [
    ['learn=false'],
    ['learn=true', 'model={ baseline: tfidf }', 'data.split={ test: 0.5 }'],
    ['learn=true', 'model={ column: query }'],
  ])
    expect((await planOf({ data: csv(lines(20)), set })).model.kind).not.toBe('learned');
});

test.each([
  ['data.clean=hashtags', 'learn.from={ file: data.csv }'],
  ['data.clean=[]', 'learn.from={ file: data.csv, clean: hashtags }'],
])('a text is not learned from and judged because of %s and %s', async (...set) => {
  const { folds } = await teachingOf({ data: csv(lines(20).map((line) => `#help ${line}`)), set });
  expect(folds!.training).toHaveLength(5);
});
