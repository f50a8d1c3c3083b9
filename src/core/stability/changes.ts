import type { LabelledRow } from '../data/dataset';
import { textKeyOf } from '../data/text';
import { inputError } from '../diagnostics';
import type { Decoding } from '../models/answer';
import type { Bound } from '../plans/bind';
import { pairOf } from '../plans/pair';
import type { Plan } from '../plans/plan';
import { predictorOf } from '../predictors/kinds/predictorFor';
import { messagesFor, type BoundPrompt } from '../prompt/boundPrompt';
import { changesPrompt, type ChangeName, type StabilityCheck } from '../runs/further';
import type { ReadSettings } from '../settings/read';
import { picksLabelsByPlace, withExamplesReversed, withLabelsReversed } from './reordering';
import { withTypos } from './typos';

// The changes that should not matter, each as a plan of its own.

/** Asks for the check. Throws if there is no model to check. */
export function withStability(plan: Plan, bound: Bound, read: ReadSettings): Plan {
  if (predictorOf(plan.model).reads === 'predictions')
    throw inputError(
      read.placeOf('model'),
      'A column of predictions cannot answer again, so its stability cannot be checked. Name a model.',
    );
  return { ...plan, stability: { pair: pairOf(bound, read), lists: bound.data.dataset.lists } };
}

/** What is known of a model only once it has answered. */
interface Behaviour {
  readsPrompt: boolean;
  samples: boolean;
}

/** Gives the changed plan, or why there is none. Undefined for a change that nobody would miss. */
type Change = (plan: Plan, behaviour: Behaviour) => Plan | string | undefined;

const changes: Record<ChangeName, Change> = {
  none: (plan, { samples }) => (samples ? plan : undefined),

  labelOrder(plan, { readsPrompt }) {
    if (!readsPrompt || plan.prompt.task === 'text') return undefined;
    if (picksLabelsByPlace(plan.prompt.template))
      return 'the template picks labels by their place in the list';
    return (
      withPrompt(plan, withLabelsReversed) ?? 'the template has no list of the labels that Assay can reverse'
    );
  },

  exampleOrder: (plan, { readsPrompt }) =>
    readsPrompt
      ? (withPrompt(plan, withExamplesReversed) ?? 'the prompt takes fewer than two examples from a dataset')
      : undefined,

  typos(plan) {
    const columns = plan.prompt.textColumns.filter((column) => !plan.stability!.lists.includes(column));
    // A typo in a value that is to be extracted would change the right answer.
    const extracts = plan.prompt.labels.length === 0;
    const changed = withCells(plan, ({ cells, gold }) =>
      cells.map((cell, i) => (columns.includes(i) ? withTypos(cell, extracts ? gold : '') : cell)),
    );
    return changed ?? 'no row has a plain word of four letters or more';
  },

  swap(plan) {
    const { pair } = plan.stability!;
    if (!pair) return undefined;
    const [first, second] = pair;
    return (
      withCells(plan, ({ cells }) => cells.with(first, cells[second]!).with(second, cells[first]!)) ??
      'the two inputs are equal in every row'
    );
  },
};

export function changedPlans(plan: Plan, behaviour: Behaviour) {
  const made: { change: ChangeName; plan: Plan }[] = [];
  const skipped: StabilityCheck['skipped'] = [];
  for (const [i, [change, make]] of (Object.entries(changes) as [ChangeName, Change][]).entries()) {
    const changed = make(plan, behaviour);
    if (typeof changed === 'string') skipped.push({ change, reason: changed });
    else if (changed) {
      // With the run's own seed, a change would seem to flip fewer rows than chance does.
      const own = behaviour.samples ? reseeded(changed, 1000 * (i + 1)) : changed;
      made.push({ change, plan: changesPrompt(change) ? own : { ...own, fittedOn: undefined } });
    }
  }
  return { made, skipped };
}

/** As far as the settings tell. */
export function expectedBehaviour({ model, answer }: Plan): Behaviour {
  const readsPrompt = predictorOf(model).reads === 'prompt';
  return {
    readsPrompt,
    samples: readsPrompt && [answer.generate?.decoding, answer.reason].some((one) => one?.temperature),
  };
}

const rowsCompared = 20;

/** Undefined if the messages stay the same. */
function withPrompt(plan: Plan, change: (prompt: BoundPrompt) => BoundPrompt): Plan | undefined {
  const prompt = change(plan.prompt);
  // The nearest examples are not known yet, so any stand in for them.
  const shown =
    plan.prompt.examples?.settings.pick === 'nearest'
      ? plan.prompt.examples.candidates.flat().slice(0, 2)
      : undefined;
  const differs = (row: LabelledRow) =>
    JSON.stringify(messagesFor(prompt, row, shown)) !== JSON.stringify(messagesFor(plan.prompt, row, shown));
  if (!plan.rows.slice(0, rowsCompared).some(differs)) return undefined;
  const { fittedOn } = plan;
  return { ...plan, prompt, fittedOn: fittedOn && { ...fittedOn, prompt: change(fittedOn.prompt) } };
}

/** Undefined if no cell changes. A row keeps its key, and so its examples. */
function withCells(plan: Plan, cellsOf: (row: LabelledRow) => string[]): Plan | undefined {
  const rows = plan.rows.map((row) => ({
    ...row,
    textKey: textKeyOf(row, plan.prompt.textColumns),
    cells: cellsOf(row),
  }));
  const differs = ({ cells }: LabelledRow, i: number) =>
    cells.some((cell, column) => cell !== plan.rows[i]!.cells[column]);
  return rows.some(differs) ? { ...plan, rows } : undefined;
}

function reseeded(plan: Plan, step: number): Plan {
  const { generate, reason } = plan.answer;
  const moved = (decoding: Decoding) => ({ ...decoding, seed: decoding.seed + step });
  return {
    ...plan,
    answer: {
      ...plan.answer,
      generate: generate && { ...generate, decoding: moved(generate.decoding) },
      reason: reason && moved(reason),
    },
  };
}
