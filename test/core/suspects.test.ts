import { expect, test } from 'vitest';
import { otherOpinions } from '../../src/core/analysis/suspects';
import type { Answer } from '../../src/core/models/answer';
import { outcomesOnly } from '../../src/core/runs/outcome';
import type { Run } from '../../src/core/runs/run';
import { RunExplorer } from '../../src/core/views/explorer';
import { firstQuery } from '../../src/core/views/resultsPage';
import { columnRun } from '../support/runs';

const gold = 'aaaaaaaaaabbbbbbbbbb';
const base = () =>
  columnRun(['text,guess,label', ...Array.from(gold, (label, i) => `row ${i},a,${label}`)].join('\n'));

/** A model that gives these labels, with a confidence of 99% where one is a capital. */
function runOf(run: Run, name: string, labels: string): Run {
  const answerOf = (label: string): Answer => {
    const chance = label === label.toUpperCase() ? 0.99 : 0.6;
    const logProbabilities = run.header.labels.flatMap(({ name, answers }) =>
      answers.map(() => Math.log(name === label.toLowerCase() ? chance : 1 - chance)),
    );
    return { kind: 'scores', logProbabilities };
  };
  return {
    ...run,
    header: { ...run.header, model: { kind: 'column', name } },
    rows: run.rows.map((row) => ({ ...row, answer: answerOf(labels[row.index]!) })),
  };
}

async function suspects(...models: [name: string, labels: string][]) {
  const plain = await base();
  const [run, ...others] = models.map(([name, labels]) => runOf(plain, name, labels));
  const explorer = new RunExplorer(run!);
  explorer.consult(otherOpinions(run!.header, others).map(outcomesOnly));
  const { rows } = explorer.view({ ...firstQuery, kind: 'suspect' });
  return rows.map(({ preview, agreeingModels }) => [preview, agreeingModels]);
}

test.each([
  ['is usually right', 'BAAAAAAAAABBBBBBBBBB', [['row 0', undefined]]],
  ['always gives one answer', 'BBBBBBBBBBBBBBBBBBBB', []],
  ['guesses', 'ABABABABABABABABABAB', []],
  ['is right only when it is not sure', 'BBaaaaaaaaBbbbbbbbbb', []],
])('a confident model that %s has these suspects', async (_, labels, expected) => {
  expect(await suspects(['m', labels])).toEqual(expected);
});

const [one, two, three] = ['bbaaaaaaaabbbbbbbbbb', 'babaaaaaaabbbbbbbbbb', 'baaaaaaaaabbbbbbbbba'];

test('three good models that all go against gold make it suspect', async () => {
  expect(await suspects(['x', one], ['y', two], ['z', three])).toEqual([['row 0', 3]]);
});

test.each<[string, [string, string][]]>([
  [
    'are one model with other prompts',
    [
      ['x', two],
      ['x', three],
    ],
  ],
  [
    'give the same labels under other names',
    [
      ['y', one],
      ['z', one],
    ],
  ],
  [
    'include one that always gives that answer',
    [
      ['y', two],
      ['z', 'b'.repeat(20)],
    ],
  ],
])('three runs that %s do not', async (_, others) => {
  expect(await suspects(['x', one], ...others)).toEqual([]);
});
