import { chiSquaredTail, fisherTails } from './homogeneity';
import { intervalOf } from './interval';
import { valueOn, type Statistic, type Terms } from './statistic';
import { partsOfRow, sumsOf, unitsOf } from './units';
import { z95 } from './wilson';

/** Rows with one number in `groups` are one unit. Without it, each row stands by itself. */
export interface Sample {
  terms: Terms[];
  groups?: ArrayLike<number>;
}

/**
 * The one-sided p-value that a figure is lower on `some` rows than on the `others`. A share of independent rows gets
 * Fisher's exact test. Anything else is tested by how far the two 95% intervals reach towards each other (Zou and Donner 2008).
 */
export function lowerThanPValue(statistic: Statistic, some: Sample, others: Sample): number {
  const [own, other] = [valueOn(statistic, some.terms), valueOn(statistic, others.terms)];
  if (own === null || other === null || own >= other) return 1;
  if (statistic.isShare && !some.groups) {
    const [first, second] = [some, others].map(({ terms }) =>
      [...sumsOf(statistic, terms, unitsOf(terms, terms))].map((sum) => sum / partsOfRow),
    ) as [[number, number], [number, number]];
    return fisherTails([first[0], second[0]], [first[1] - first[0], second[1] - second[0]])[0];
  }
  const [ofSome, ofOthers] = [some, others].map(({ terms, groups }) => intervalOf(statistic, terms, groups));
  if (!ofSome || !ofOthers) return 1;
  const z = (z95 * (other - own)) / Math.hypot(ofSome[1] - own, other - ofOthers[0]);
  return z > 10 ? 0 : chiSquaredTail(z ** 2, 1) / 2;
}
