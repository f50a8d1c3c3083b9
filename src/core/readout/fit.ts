import { group, least, maxIndex, mean, sum } from 'd3-array';
import { blended, fitBlend, meansOf, type BlendedScore } from './blend';
import { dot, rowOf, type Products } from './matrix';
import {
  featuresIn,
  type FeatureName,
  type FittedReadouts,
  type FittingRequest,
  type Readout,
  type ReadoutSummary,
} from './readout';
import { ridgeSolver } from './ridge';
import { standardise } from './standardise';

const penalties = [0.03, 0.1, 0.3, 1, 3, 10];
// The features and the penalty are chosen on this many rows, and the probabilities are calibrated on them.
const mostCheckedRows = 700;
// With fewer, a choice of features is mostly luck, and using all of them does better.
const leastGroupsToChoose = 100;
const fewestRowsOnCurve = 5;

interface Fitting extends FittingRequest {
  products: Products;
}

interface Choice {
  names: FeatureName[];
  penalty: number;
}

/** Yields the share that is done, which is also when it can be stopped. */
export async function* fitReadouts(
  request: FittingRequest,
  products: Products,
): AsyncGenerator<number, FittedReadouts> {
  const fitting = { ...request, products };
  const steps = request.folds.length + 2;
  const folds: Readout[] = [];
  // Choosing is part of fitting, so each fold chooses for itself.
  for (const rows of request.folds) {
    const checked = checkedGroups(fitting, rows);
    const best = await choose(fitting, checked);
    folds.push((await fitChoice(fitting, best, rows, checked)).readout);
    yield folds.length / steps;
  }
  const rows = [...request.gold.keys()];
  const checked = checkedGroups(fitting, rows);
  const best = await choose(fitting, checked);
  const final = await fitChoice(fitting, best, rows, checked);
  yield (steps - 1) / steps;
  const curve = [...(await curveOf(fitting, best, checked)), { rows: rows.length, accuracy: final.accuracy }];
  const summary: ReadoutSummary = { uses: final.uses, curve, checkedRows: checked.flat().length };
  const { embedding, ...others } = request.features;
  if (embedding && featuresIn(others).length) {
    const alone = { ...fitting, features: { embedding } };
    summary.embeddingAccuracy = (
      await fitChoice(alone, await choose(alone, checked), rows, checked)
    ).accuracy;
  }
  return { final: final.readout, folds, summary };
}

/** The first groups among these rows. A group that is larger than all checked rows should be is passed over. */
function checkedGroups({ groups }: Fitting, rows: readonly number[]): number[][] {
  let total = 0;
  return [...group(rows, (row) => groups[row]).values()].filter(
    (own) => own.length <= mostCheckedRows && (total += own.length) - own.length < mostCheckedRows,
  );
}

function candidatesOf({ features }: Fitting, groups: number): FeatureName[][] {
  // Hidden states hold all that the words do.
  const [ofModel] = (['states', 'words'] as const).filter((name) => features[name]);
  if (!ofModel) return [['embedding']];
  if (!features.embedding) return [[ofModel]];
  return groups < leastGroupsToChoose
    ? [[ofModel, 'embedding']]
    : [[ofModel, 'embedding'], [ofModel], ['embedding']];
}

async function solverFor(
  fitting: Fitting,
  names: FeatureName[],
  rows: readonly number[],
  checked: number[][],
) {
  const { features, gold, labelCount, products } = fitting;
  const { matrix, ...standardised } = standardise(
    names.map((name) => [name, features[name]!]),
    rows,
  );
  const places = new Map(rows.map((row, place) => [row, place]));
  const problem = {
    features: matrix,
    gold: rows.map((row) => gold[row]!),
    labelCount,
    checked: checked.map((own) => own.map((row) => places.get(row)!)),
  };
  return { ...standardised, solve: await ridgeSolver(problem, products) };
}

/** By the squared error on left-out groups, each of which counts once. */
async function choose(fitting: Fitting, checked: number[][]): Promise<Choice> {
  const candidates = candidatesOf(fitting, checked.length);
  const rows = checked.flat();
  if (rows.length === 0) return { names: candidates[0]!, penalty: 1 };
  const weights = rowWeightsOf(checked);
  const errorOf = (outputs: number[], i: number) =>
    weights[i]! * sum(outputs, (output, label) => (output - Number(label === fitting.gold[rows[i]!])) ** 2);
  const tried: (Choice & { error: number })[] = [];
  for (const names of candidates) {
    const { solve } = await solverFor(fitting, names, rows, checked);
    for (const penalty of penalties)
      tried.push({ names, penalty, error: sum((await solve(penalty)).leftOut, errorOf) });
  }
  return least(tried, ({ error }) => error)!;
}

/** A group's rows say more than one row, and less than as many independent ones. */
function rowWeightsOf(checked: number[][]): number[] {
  return checked.flatMap((own) => own.map(() => 1 / Math.sqrt(own.length)));
}

/** Fits on `rows`, and calibrates on the `checked` ones. Those need not all be among `rows`. */
async function fitChoice(
  fitting: Fitting,
  { names, penalty }: Choice,
  rows: readonly number[],
  checked: number[][],
) {
  const { features, gold } = fitting;
  const isFitted = new Set(rows);
  const [inside, outside] = [true, false].map((wanted) =>
    checked.filter(([first]) => isFitted.has(first!) === wanted),
  ) as [number[][], number[][]];
  const solver = await solverFor(fitting, names, rows, inside);
  const ridge = await solver.solve(penalty);
  const linear = solver.readoutOf(await ridge.weights());
  const outputsOf = (row: number) =>
    linear.intercepts.map(
      (intercept, label) =>
        intercept + sum(names, (name) => dot(linear.weights[name]![label]!, rowOf(features[name]!, row))),
    );
  const judged = [...inside, ...outside].flat();
  const outputs = [...ridge.leftOut, ...outside.flat().map(outputsOf)];

  const { words } = features;
  const wordsOf = (some: readonly number[]) => some.map((row) => [...rowOf(words!, row)]);
  const lowered = words && meansOf(wordsOf(rows)).map((bias) => -bias);
  const scores: BlendedScore[] = [{ byRow: outputs, prior: { weight: 3, spread: 5 } }];
  // With few rows, this stays near the prompt's own answer, half way to being calibrated.
  if (lowered)
    scores.push(
      { byRow: wordsOf(judged), prior: { weight: 1, spread: 0.5 } },
      { byRow: judged.map(() => lowered), prior: { weight: 0.5, spread: 0.5 } },
    );
  const golds = judged.map((row) => gold[row]!);
  const blend = fitBlend(scores, golds, rowWeightsOf([...inside, ...outside]));
  const accuracy =
    mean(golds, (label, i) =>
      Number(
        maxIndex(
          blended(
            scores.map(({ byRow }) => byRow[i]!),
            blend,
          ),
        ) === label,
      ),
    ) ?? 0;
  const [ofOutputs = 0, ofWords = 0] = blend;
  const uses = [...new Set([...(ofOutputs > 0 ? names : []), ...(ofWords > 0 ? (['words'] as const) : [])])];
  return { readout: withBlend(linear, blend, lowered), accuracy, uses };
}

/** The blend is linear too, so it folds into the weights. */
function withBlend(
  linear: Readout,
  [ofOutputs = 0, ofWords = 0, ofBias = 0]: number[],
  lowered?: number[],
): Readout {
  const scaled = (values: number[]) => values.map((value) => ofOutputs * value);
  const weights: Readout['weights'] = Object.fromEntries(
    featuresIn(linear.weights).map(([name, byLabel]) => [name, byLabel.map(scaled)]),
  );
  if (lowered)
    weights.words = lowered.map((_, label) =>
      lowered.map((__, word) => (weights.words?.[label]![word] ?? 0) + (word === label ? ofWords : 0)),
    );
  return {
    weights,
    intercepts: scaled(linear.intercepts).map((value, label) => value + ofBias * (lowered?.[label] ?? 0)),
  };
}

/** With an eighth, a quarter and half of the groups, all judged on the same rows. */
async function curveOf(
  fitting: Fitting,
  choice: Choice,
  checked: number[][],
): Promise<ReadoutSummary['curve']> {
  const all = [...group(fitting.gold.keys(), (row) => fitting.groups[row]).values()];
  const curve = [];
  for (const share of [1 / 8, 1 / 4, 1 / 2]) {
    const rows = all.slice(0, Math.floor(share * all.length)).flat();
    if (rows.length >= fewestRowsOnCurve && checked.length)
      curve.push({ rows: rows.length, accuracy: (await fitChoice(fitting, choice, rows, checked)).accuracy });
  }
  return curve;
}
