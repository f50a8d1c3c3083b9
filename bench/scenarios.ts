import { range } from 'd3-array';
import { balanced, independent, repeated, withRareLabel, type Scenario } from '../test/support/simulatedRuns';

const zipf = (labels: number) => {
  const weights = range(labels).map((rank) => 1 / (rank + 5));
  const total = weights.reduce((a, b) => a + b);
  return {
    shares: weights.map((weight) => weight / total),
    recalls: range(labels).map((rank) => 0.9 - (0.3 * rank) / labels),
  };
};

export const populations = {
  '2 labels, 60%': balanced(2, 0.6),
  '2 labels, 95%': balanced(2, 0.95),
  '2, rare at 30%': withRareLabel(2, 0.3, 0.97),
  '2, rare at 90%': withRareLabel(2, 0.9, 0.95),
  '5 labels, 80%': balanced(5, 0.8),
  '5 grades, 70%': { ...balanced(5, 0.7), isGraded: true },
  '5, rare at 30%': withRareLabel(5, 0.3, 0.8),
  '5, rare at 90%': withRareLabel(5, 0.9, 0.9),
  '77 labels, 80%': balanced(77, 0.8),
  '77, skewed': zipf(77),
} satisfies Record<string, Partial<Scenario>>;

export const designs = {
  '100 rows': independent(100),
  '300 rows': independent(300),
  '1,000 rows': independent(1000),
  '30x20, none': { sizes: repeated(30, 20), correlation: 0 },
  '30x20, 0.1': { sizes: repeated(30, 20), correlation: 0.1 },
  '30x20, 0.5': { sizes: repeated(30, 20), correlation: 0.5 },
  '40 unequal, 0.2': { sizes: range(40).map((rank) => Math.round(80 * 0.895 ** rank)), correlation: 0.2 },
  '10x30, 0.2': { sizes: repeated(10, 30), correlation: 0.2 },
  '100x3 copies': { sizes: repeated(100, 3), correlation: 1 },
} satisfies Record<string, Partial<Scenario>>;
