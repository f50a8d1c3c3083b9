import { maxIndex, range, sum } from 'd3-array';
import { inPieces } from '../counting';
import { blended, fitBlend, type BlendedScore } from './blend';

/** How one output becomes a log-probability, up to a constant that its choice's options share. */
export interface Blend {
  ofOutput: number;
  ofWord: number;
  offset: number;
}

/** Rows that the ridge's outputs did not learn from. */
interface LeftOut {
  sizes: number[];
  outputs: number[][];
  gold: number[][];
  rowWeights: number[];
  /** The model's own log-probabilities, and their means over the training rows. */
  words?: { byRow: number[][]; means: number[] };
}

/** Fits a blend for each choice. It gives one for each output, and says which rows then have every choice right. */
export function calibrate({ sizes, outputs, gold, rowWeights, words }: LeftOut): {
  blends: Blend[];
  isRight: boolean[];
} {
  const isRight = gold.map(() => true);
  const blends = inPieces(range(sum(sizes)), sizes).flatMap((places, choice) => {
    const own = (all: number[]) => places.map((place) => all[place]!);
    const constant = (values: number[], prior: BlendedScore['prior']) => ({
      values,
      byRow: gold.map(() => values),
      prior,
    });
    const varying: BlendedScore[] = [{ byRow: outputs.map(own), prior: { weight: 3, spread: 5 } }];
    // With few rows, this stays near the prompt's own answer, half way to being calibrated.
    if (words) varying.push({ byRow: words.byRow.map(own), prior: { weight: 1, spread: 0.5 } });
    const offsets = [
      ...(words
        ? [
            constant(
              own(words.means).map((mean) => -mean),
              { weight: 0.5, spread: 0.5 },
            ),
          ]
        : []),
      // One label of several is often rare, and its yes or no needs a base rate of its own.
      ...(sizes.length > 1 && places.length === 2
        ? [
            [1, 0],
            [0, 1],
          ].map((values) => constant(values, { weight: 0, spread: 2 }))
        : []),
    ];
    const scores = [...varying, ...offsets];
    const weights = fitBlend(
      scores,
      gold.map((picks) => picks[choice]!),
      rowWeights,
    );
    gold.forEach(
      (picks, row) =>
        (isRight[row] &&=
          maxIndex(
            blended(
              scores.map(({ byRow }) => byRow[row]!),
              weights,
            ),
          ) === picks[choice]),
    );
    return places.map((_, option) => ({
      ofOutput: weights[0]!,
      ofWord: words ? weights[1]! : 0,
      offset: sum(offsets, ({ values }, i) => weights[varying.length + i]! * values[option]!),
    }));
  });
  return { blends, isRight };
}
