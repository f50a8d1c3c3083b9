import { expect, test } from 'vitest';
import { taskFor } from '../../src/core/tasks/kinds/taskFor';
import { asMistake } from '../../src/core/tasks/deferring';
import type { Judgement, TaskSettings } from '../../src/core/tasks/task';
import { fitThreshold } from '../../src/core/tasks/thresholds';
import { planned, planOf, promptText } from '../support/prompts';

const labelsOf = (...names: string[]) => names.map((name) => ({ name, answers: [name] }));
const dataOf = (...golds: string[]) =>
  ['text,label', ...golds.map((gold, i) => `row ${i},${gold}`)].join('\n');

test.each<[TaskSettings, string[], string[], number]>([
  [
    { task: 'multiple', labels: labelsOf('a', 'b'), metric: 'microF1' },
    ['["a"]', '["a","b"]'],
    ['["a","b"]', '["b"]'],
    0,
  ],
  [
    { task: 'graded', labels: labelsOf('0', '1', '2', '3'), metric: 'weightedKappa' },
    ['0', '3'],
    ['1', '2'],
    -1,
  ],
])(
  'guesses that are partly right earn nothing once they are deferred: %j',
  (settings, golds, guesses, value) => {
    const task = taskFor(settings);
    const rows = golds.map((gold, group): Judgement => ({
      gold,
      group,
      predicted: null,
      guess: guesses[group],
      outcome: 'deferred',
    }));
    expect(task.figuresOf(rows.map((one) => asMistake(task, one.gold, one))).metric.value).toBe(value);
  },
);

test('a doubtful mark in text gold stops the run, until relabel says what it means', async () => {
  const data = dataOf('A-1', 'NA', 'none');
  expect((await planned({ data, prompt: promptText('data: data.csv\ntask: text') })).messages).toEqual([
    expect.stringMatching(/^data.csv:3:1: The gold value "NA" may mean that there is none/),
  ]);
  for (const meant of ['', 'NA']) {
    const { rows } = await planOf({
      data,
      prompt: promptText(`data: { file: data.csv, relabel: { NA: "${meant}" } }\ntask: text`),
    });
    expect(rows.find(({ line }) => line === 3)!.gold).toBe(meant);
  }
});

test('a code for a missing grade does not stretch the scale', async () => {
  const { messages } = await planned({
    data: dataOf('1', '2', '3', '99'),
    prompt: promptText('data: data.csv\ntask: graded'),
  });
  expect(messages).toEqual([expect.stringContaining('The grade 99 is far from the others')]);
});

test("the first Prompty version's map of outputs gives the fields", async () => {
  const prompt = promptText(
    'data: data.csv',
    undefined,
    'some/model\noutputs: { team: { type: string, enum: [x, y] }, order: { type: int } }',
  );
  const { header } = await planOf({ prompt, data: 'text,team,order\na,x,1\nb,y,\n' });
  expect(header.fields).toMatchObject([
    { name: 'team', task: 'single' },
    { name: 'order', task: 'text', type: 'number' },
  ]);
});

test('a precision is not reached on one lucky row', () => {
  const rows = Array.from({ length: 100 }, (_, i) => ({ probability: 1 - i / 100, isPositive: i % 2 === 0 }));
  expect(() => fitThreshold('a', { precision: 0.9 }, rows)).toThrow('none reaches a precision of 90');
});

test('"none" in a column of predictions is no labels', () => {
  const read = taskFor({ task: 'multiple', labels: labelsOf('a') }).readerFor({
    model: { kind: 'column', name: 'p' },
    answer: {},
  });
  expect(['None', ''].map((value) => read({ kind: 'cell', value }).predicted)).toEqual(['[]', null]);
});
