import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import stored from '../fixtures/figures.json';
import { percent } from '../../src/core/format';
import type { Answer } from '../../src/core/models/answer';
import { judgeUnfitted } from '../../src/core/runs/judge';
import { taskFor } from '../../src/core/tasks/kinds/taskFor';
import type { Judgement } from '../../src/core/tasks/task';

function figuresOf(labels: string, judgements: Omit<Judgement, 'group'>[]) {
  const task = taskFor({ labels: [...labels].map((name) => ({ name, answers: [name] })) });
  return task.figuresOf(judgements.map((one, group) => ({ ...one, group })));
}

function verdict(gold: string, guess: string): Omit<Judgement, 'group'> {
  if (guess === '?' || guess === '!')
    return { gold, predicted: null, outcome: guess === '?' ? 'unparsed' : 'failed' };
  return { gold, predicted: guess, outcome: gold === guess ? 'right' : 'wrong' };
}

const rounded = (value: unknown): unknown =>
  JSON.parse(
    JSON.stringify(value, (_, item: unknown) => (typeof item === 'number' ? Number(item.toFixed(11)) : item)),
  );

test.each(stored.cases)("figures are scikit-learn's for $name", ({ labels, gold, predicted, figures }) => {
  const verdicts = [...gold].map((label, i) => verdict(label, predicted[i]!));
  expect(rounded(figuresOf(labels, verdicts))).toMatchObject(rounded(figures) as object);
});

describe('the headline figures', () => {
  const rows = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('a', 'b', 'c', '?')));
  const headline = (labels: string, pairs: string[][]) => {
    const verdicts = pairs.map(([gold, guess]) => verdict(gold!, guess!));
    const { accuracy, accuracyInterval, macroF1, weightedF1, kappa, mcc } = figuresOf(labels, verdicts);
    expect([accuracy, macroF1, weightedF1, kappa, mcc].filter(Number.isNaN)).toEqual([]);
    return rounded({ accuracy, accuracyInterval, macroF1, weightedF1, kappa, mcc });
  };

  test('do not depend on row order, label order or unused labels', () => {
    fc.assert(
      fc.property(rows, (pairs) => {
        expect(headline('cdba', pairs.toReversed())).toEqual(headline('abc', pairs));
      }),
      { seed: 1 },
    );
  });

  test('count a failed row as they do an unparsed one', () => {
    fc.assert(
      fc.property(rows, (pairs) => {
        const failing = pairs.map(([gold, guess]) => [gold, guess === '?' ? '!' : guess]);
        expect(headline('abc', failing)).toEqual(headline('abc', pairs));
      }),
      { seed: 1 },
    );
  });

  test('are null without rows', () => {
    expect(figuresOf('ab', [])).toMatchObject({
      rows: 0,
      accuracy: null,
      macroF1: null,
      majority: null,
    });
  });
});

describe('reading an answer', () => {
  const labels = [
    { name: 'a', answers: ['Yes', 'yes'] },
    { name: 'b', answers: ['No'] },
  ];
  const judge = (answer: Answer) =>
    judgeUnfitted({ labels, model: { kind: 'column', name: 'x' }, settings: { answer: {} } })({
      id: '',
      index: 0,
      line: 2,
      gold: 'a',
      cells: [],
      cached: false,
      answer,
    });

  test("sums a label's words, and divides by the label mass", () => {
    const judged = judge({ kind: 'scores', logProbabilities: [0.15, 0.15, 0.2].map(Math.log) });
    expect(rounded(judged)).toMatchObject({
      predicted: 'a',
      outcome: 'right',
      probabilities: [0.6, 0.4],
      labelMass: 0.5,
    });
  });

  test('keeps the ratio of answers too unlikely for a float', () => {
    const judged = judge({ kind: 'scores', logProbabilities: [-2000, null, -2000 + Math.log(3)] });
    expect(rounded(judged)).toMatchObject({ predicted: 'b', outcome: 'wrong', probabilities: [0.25, 0.75] });
  });

  test('matches a cell as gold is matched', () => {
    const outcomes = [' YES', 'B', 'maybe', ''].map((value) => judge({ kind: 'cell', value }).outcome);
    expect(outcomes).toEqual(['right', 'wrong', 'unparsed', 'unparsed']);
  });
});

test('rounding never shows a flawless or an empty share that is not one', () => {
  expect([1, 0.9999, 0.0001, 0].map((share) => percent(share))).toEqual([
    '100.0%',
    '>99.9%',
    '<0.1%',
    '0.0%',
  ]);
});
