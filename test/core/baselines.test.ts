import { expect, test } from 'vitest';
import { predictBaseline } from '../../src/core/predictors/baseline/training';
import { examplesShownTo } from '../../src/core/prompt/boundPrompt';
import { evaluate } from '../../src/core/runner/evaluate';
import { summarize } from '../../src/core/runs/summary';
import { RunStore } from '../../src/node/store/runStore';
import { outsideFile } from '../support/outsideFiles';
import { planned, planOf, promptText, type Setup } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { quietly, servicesIn } from '../support/services';

const run = async (setup: Setup) =>
  evaluate(await planOf(setup), servicesIn(new RunStore(scratchFolder())), quietly);

test('tfidf tells word order by its pairs, and reads scripts without spaces', () => {
  const training = Object.entries({
    'dog bites man': 'dull',
    'man bites dog': 'news',
    天气很好: 'weather',
  }).map(([text, gold]) => ({ text, gold }));
  expect(
    predictBaseline({
      name: 'tfidf',
      shape: { labels: training.map(({ gold }) => ({ name: gold, answers: [gold] })) },
      training,
      texts: ['A MAN bites a cat', 'dog bites', '今天天气'],
    }),
  ).toEqual(['news', 'dull', 'weather']);
});

test("majority answers the training rows' commonest label, not the evaluated rows'", async () => {
  const files = { 'train.csv': 'text,label\nx,bad\ny,bad\nz,good\n' };
  const result = await run({
    files,
    data: 'text,label\na,good\nb,good\nc,bad\n',
    set: ['model={ baseline: majority }', 'examples=train.csv'],
  });
  expect(summarize(result).judged.map(({ predicted }) => predicted)).toEqual(['bad', 'bad', 'bad']);
});

test('a baseline never learns from an evaluated text', async () => {
  const data = 'text,label\nalpha,good\nbeta,bad\n';
  const set = ['model={ baseline: tfidf }', 'examples=train.csv'];
  const { header, ending } = await run({
    data,
    set,
    files: { 'train.csv': `${data.toUpperCase()}alpha x,bad\nbeta y,good\n` },
  });
  expect([header.model, ending!.headline.accuracy, header.warnings]).toEqual([
    { kind: 'baseline', name: 'tfidf', trainedOn: 2 },
    0,
    [expect.stringContaining('does not learn from 2 rows')],
  ]);
  expect((await planned({ data, set, files: { 'train.csv': data } })).messages[0]).toContain(
    'never learns from an evaluated text',
  );
  expect((await planned({ data, set: set.slice(0, 1) })).messages[0]).toContain('data.split');
});

test.each([
  ['data.clean=mentions', 'examples.from={ file: data.csv }'],
  ['data.clean=null', 'examples.from={ file: data.csv, clean: [nonletters] }'],
  ['data.clean=urls', 'examples.from={ file: data.csv, clean: [nonletters] }'],
])('a copy is known however the two sides are cleaned: %s, %s', async (...set) => {
  const data = 'text,label\n@a one http://b.c,good\n@d two http://e.f,bad\n';
  expect((await planned({ data, set: [...set, 'model={ baseline: tfidf }'] })).messages[0]).toContain(
    'never learns from an evaluated text',
  );
  const prompt = promptText(undefined, '{% for e in examples %}{{ e.text }}{% endfor %}{{ text }}');
  const plan = await planOf({ prompt, data, set: [...set, 'examples.perLabel=1'] });
  for (const row of plan.rows)
    expect(examplesShownTo(plan.prompt, row).map(({ line }) => line)).toEqual([5 - row.line]);
});

const banking = outsideFile('data/banking77');

test.skipIf(!banking)("tfidf on Banking77 is within two points of scikit-learn's 0.894", async () => {
  const set = [
    `data={ file: "${banking!}/test.csv", label: category }`,
    `examples=${banking!}/train.csv`,
    'model={ baseline: tfidf }',
  ];
  expect((await run({ set })).ending!.headline.accuracy).toBeGreaterThan(0.874);
});

test('a baseline learns from learn.from, as the readout that it is compared with does', async () => {
  const result = await run({
    files: { 'shown.csv': 'text,label\nw,good\n', 'train.csv': 'text,label\nx,bad\ny,bad\nz,good\n' },
    data: 'text,label\na,good\nb,bad\n',
    set: ['model={ baseline: majority }', 'examples=shown.csv', 'learn.from=train.csv'],
  });
  expect(summarize(result).judged.map(({ predicted }) => predicted)).toEqual(['bad', 'bad']);
});
