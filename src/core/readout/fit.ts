import { group, least, mean, sum } from 'd3-array';
import { meansOf } from './blend';
import { calibrate, type Blend } from './calibrate';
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
  /** For each row, the outputs that should be 1. */
  targets: number[][];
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
  const starts = request.sizes.map((_, choice) => sum(request.sizes.slice(0, choice)));
  const targets = request.gold.map((picks) => picks.map((pick, choice) => starts[choice]! + pick));
  const fitting = { ...request, products, targets };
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
  const { features, targets, sizes, products } = fitting;
  const { matrix, ...standardised } = standardise(
    names.map((name) => [name, features[name]!]),
    rows,
  );
  const places = new Map(rows.map((row, place) => [row, place]));
  const problem = {
    features: matrix,
    gold: rows.map((row) => targets[row]!),
    labelCount: sum(sizes),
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
    weights[i]! *
    sum(outputs, (output, label) => (output - Number(fitting.targets[rows[i]!]!.includes(label))) ** 2);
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
  const { blends, isRight } = calibrate({
    sizes: fitting.sizes,
    outputs,
    gold: judged.map((row) => gold[row]!),
    rowWeights: rowWeightsOf([...inside, ...outside]),
    words: words && { byRow: wordsOf(judged), means: meansOf(wordsOf(rows)) },
  });
  const usesOutputs = blends.some(({ ofOutput }) => ofOutput > 0);
  const uses = [
    ...new Set([
      ...(usesOutputs ? names : []),
      ...(blends.some(({ ofWord }) => ofWord > 0) ? (['words'] as const) : []),
    ]),
  ];
  return {
    readout: withBlends(linear, blends, words !== undefined),
    accuracy: mean(isRight, Number) ?? 0,
    uses,
  };
}

/** The blend is linear too, so it folds into the weights. */
function withBlends(linear: Readout, blends: Blend[], hasWords: boolean): Readout {
  const weights: Readout['weights'] = Object.fromEntries(
    featuresIn(linear.weights).map(([name, byOutput]) => [
      name,
      byOutput.map((own, i) => own.map((value) => blends[i]!.ofOutput * value)),
    ]),
  );
  if (hasWords)
    weights.words = blends.map(({ ofWord }, i) =>
      blends.map((_, word) => (weights.words?.[i]![word] ?? 0) + (word === i ? ofWord : 0)),
    );
  return {
    weights,
    intercepts: linear.intercepts.map((value, i) => blends[i]!.ofOutput * value + blends[i]!.offset),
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
