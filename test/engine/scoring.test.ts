import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerTree, scoreAnswers, type Pruning } from '../../src/engine/decoding/scoring';

type Distribution = (tokens: number[]) => number[];

function probabilities(answers: number[][], next: Distribution, pruning: Pruning = {}) {
  const steps = scoreAnswers(answerTree(answers), answers.length, pruning);
  const asked: number[][] = [];
  for (let step = steps.next([]); ;) {
    if (step.done)
      return { asked, found: step.value.map((score) => (score === null ? null : Math.exp(score))) };
    asked.push(...step.value);
    step = steps.next(step.value.map((tokens) => Float32Array.from(next(tokens), Math.log)));
  }
}

const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 6) as number);

test('an answer has the probability of its whole sequence, with no length normalisation', () => {
  expect(probabilities([[0], [1, 0, 1]], () => [0.25, 0.5]).found).toEqual(near(0.25, 0.0625));
});

test("where one answer begins another, the longer one's probability is taken from the shorter's", () => {
  expect(probabilities([[1], [1, 0], [1, 0, 0]], () => [0.25, 0.5]).found).toEqual(
    near(0.375, 0.09375, 0.03125),
  );
});

test('an answer far below the best is not finished', () => {
  const { asked, found } = probabilities([[0], [1, 0, 0]], () => [0.9, 1e-6]);
  expect([asked, found[1]]).toEqual([[[]], null]);
});

test('one is finished after all when the likelier start leads nowhere', () => {
  const next: Distribution = ([first]) =>
    first === undefined ? [0.9, 1e-6] : first === 0 ? [1e-9, 0.9] : [0.5, 0.5];
  expect(
    probabilities(
      [
        [0, 0],
        [1, 0],
      ],
      next,
    ).found[1],
  ).toBeCloseTo(5e-7, 10);
});

test('leaving answers unfinished drops only those under 1e-4 of the best', () => {
  const answers = fc.uniqueArray(fc.array(fc.nat(2), { minLength: 1, maxLength: 4 }), {
    minLength: 2,
    selector: String,
  });
  fc.assert(
    fc.property(answers, fc.array(fc.nat(14), { minLength: 50, maxLength: 50 }), (sequences, exponents) => {
      const next: Distribution = (tokens) => {
        const at = tokens.reduce((sum, token) => 3 * sum + token + 1, 0);
        const weights = [0, 1, 2].map((i) => Math.exp(-exponents[(3 * at + i) % 50]!));
        return weights.map((weight) => (0.99 * weight) / weights.reduce((a, b) => a + b));
      };
      const exact = probabilities(sequences, next, { negligible: 0 }).found.map(Number);
      probabilities(sequences, next).found.forEach((value, i) => {
        // A shorter answer can miss the subtraction of an unfinished one on each of its branches.
        expect(Math.abs(Number(value) - exact[i]!)).toBeLessThanOrEqual(3e-4 * Math.max(...exact));
        if (value === null) expect(exact[i]).toBeLessThanOrEqual(1.001e-4 * Math.max(...exact));
      });
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('with only the likeliest asked for, the five best and all with 1% are exact, and fewer tokens are computed', () => {
  const answers = Array.from({ length: 60 }, (_, i) => [i % 20, Math.floor(i / 20), 1]);
  let [pruned, whole] = [0, 0];
  fc.assert(
    fc.property(fc.array(fc.nat(80), { minLength: 97, maxLength: 97 }), (exponents) => {
      const next: Distribution = (tokens) => {
        const at = tokens.reduce((sum, token) => 21 * sum + token + 1, 0);
        const weights = Array.from({ length: 20 }, (_, i) => Math.exp(-exponents[(20 * at + i) % 97]! / 10));
        return weights.map((weight) => weight / weights.reduce((a, b) => a + b));
      };
      const exact = probabilities(answers, next, { negligible: 0 }).found.map(Number);
      const { asked, found } = probabilities(answers, next, { negligible: 0, onlyLikeliest: true });
      const floor = Math.min(exact.toSorted((a, b) => b - a)[4]!, 0.01 * exact.reduce((a, b) => a + b));
      found.forEach((value, i) => {
        if (value === null) expect(exact[i]).toBeLessThan(floor);
        else expect(value).toBe(exact[i]);
      });
      pruned += asked.length;
      whole += probabilities(answers, next).asked.length;
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(pruned).toBeLessThan(0.7 * whole);
});
