import { maxIndex, mean, range } from 'd3-array';
import fc from 'fast-check';
import { Matrix as Dense, solve } from 'ml-matrix';
import { beforeAll, describe, expect, test } from 'vitest';
import { fitReadouts } from '../../src/core/readout/fit';
import { rowOf, rowsBetween, type Matrix, type Products } from '../../src/core/readout/matrix';
import { applyReadout, featuresIn, type FittingRequest } from '../../src/core/readout/readout';
import { ridgeSolver } from '../../src/core/readout/ridge';
import { openProducts } from '../../src/engine/runtime/products';
import { largestGap } from '../support/reference';

let products: Products;
beforeAll(async () => {
  products = await openProducts();
});

/** Numbers around 0 with a spread of about 1. */
function noise(amount: number, seed: number): number[] {
  return fc
    .sample(fc.noBias(fc.integer({ min: -1732, max: 1732 })), { seed, numRuns: amount })
    .map((one) => one / 1000);
}

function matrixOf(
  rows: number,
  columns: number,
  seed: number,
  signal: (row: number, column: number) => number = () => 0,
): Matrix {
  const values = Float32Array.from(
    noise(rows * columns, seed),
    (value, i) => value + signal(Math.floor(i / columns), i % columns),
  );
  return { rows, columns, values };
}

async function fitted(request: Omit<FittingRequest, 'folds' | 'groups'> & Partial<FittingRequest>) {
  const steps = fitReadouts({ folds: [], groups: [...request.gold.keys()], ...request }, products);
  for (;;) {
    const step = await steps.next();
    if (step.done) return step.value;
  }
}

test.each([
  ['rows', 130, 200],
  ['features', 260, 110],
])(
  'ridge regression in the space of its %s gives what refitting without each group gives',
  async (_, rows, columns) => {
    const features = matrixOf(rows, columns, 1);
    const gold = range(rows).map((row) => row % 3);
    const checked = [[0], [5, 6, 70], [rows - 1]];
    const ridge = await (
      await ridgeSolver({ features, gold: gold.map((label) => [label]), labelCount: 3, checked }, products)
    )(20);
    const weightsWithout = (group: number[]) => {
      const kept = range(rows).filter((row) => !group.includes(row));
      const x = new Dense(kept.map((row) => [...rowOf(features, row)]));
      const y = new Dense(kept.map((row) => range(3).map((label) => Number(gold[row] === label))));
      return solve(
        x
          .transpose()
          .mmul(x)
          .add(Dense.eye(columns, columns, 20)),
        x.transpose().mmul(y),
      );
    };
    const refitted = checked.flatMap((group) =>
      new Dense(group.map((row) => [...rowOf(features, row)])).mmul(weightsWithout(group)).to1DArray(),
    );
    expect(largestGap(ridge.leftOut.flat(), refitted)).toBeLessThan(1e-3);
    expect(
      largestGap((await ridge.weights()).values, weightsWithout([]).transpose().to1DArray()),
    ).toBeLessThan(1e-4);
  },
);

describe('a readout', () => {
  const gold = range(600).map((row) => row % 3);
  const telling = (strength: number) => (row: number, column: number) =>
    strength * Number(column % 3 === gold[row]);

  /** Fits on the first rows, and gives each later row's outcome and confidence. */
  async function tried(features: FittingRequest['features'], training: number) {
    const first = Object.fromEntries(
      featuresIn(features).map(([name, all]) => [name, rowsBetween(all, 0, training)]),
    );
    const { final, summary } = await fitted({
      features: first,
      gold: gold.slice(0, training).map((label) => [label]),
      sizes: [3],
    });
    const later = range(training, 600).map((row) => {
      const scores = applyReadout(
        final,
        Object.fromEntries(featuresIn(features).map(([name, all]) => [name, rowOf(all, row)])),
        [3],
      )[0]!;
      return { isRight: Number(maxIndex(scores) === gold[row]), confidence: Math.exp(Math.max(...scores)) };
    });
    return {
      summary,
      accuracy: mean(later, ({ isRight }) => isRight)!,
      confidence: mean(later, ({ confidence }) => confidence)!,
    };
  }

  test('is about as confident as it is right, and its curve ends near its accuracy on new rows', async () => {
    const { accuracy, confidence, summary } = await tried(
      { states: matrixOf(600, 60, 2, telling(0.4)), embedding: matrixOf(600, 20, 3) },
      200,
    );
    expect(accuracy).toBeGreaterThan(0.65);
    expect(Math.abs(confidence - accuracy)).toBeLessThan(0.06);
    expect(summary.curve.map(({ rows }) => rows)).toEqual([25, 50, 100, 200]);
    expect(Math.abs(summary.curve.at(-1)!.accuracy - accuracy)).toBeLessThan(0.08);
    expect(summary.embeddingAccuracy).toBeLessThan(0.5);
  });

  test('claims nothing where the features say nothing', async () => {
    expect(
      (await tried({ states: matrixOf(600, 200, 4), embedding: matrixOf(600, 20, 5) }, 200)).confidence,
    ).toBeLessThan(0.45);
  });

  test("with a dozen rows is not clearly worse than the model's own words", async () => {
    const gaps = [];
    for (const seed of range(8)) {
      const words = matrixOf(600, 3, 10 + seed, telling(2));
      const own = mean(range(12, 600), (row) => Number(maxIndex(rowOf(words, row)) === gold[row]))!;
      gaps.push(
        (
          await tried(
            { words, states: matrixOf(600, 40, 20 + seed), embedding: matrixOf(600, 10, 30 + seed) },
            12,
          )
        ).accuracy - own,
      );
    }
    expect(mean(gaps)).toBeGreaterThan(-0.04);
  });

  test('is not flattered by copies', async () => {
    const once = matrixOf(100, 150, 6);
    const twice = { ...once, rows: 200, values: Float32Array.from([...once.values, ...once.values]) };
    const groups = range(200).map((row) => row % 100);
    const { summary } = await fitted({
      features: { embedding: twice },
      gold: groups.map((row) => [row % 2]),
      sizes: [2],
      groups,
    });
    expect(summary.curve.at(-1)!.accuracy).toBeLessThan(0.62);
  });
});
