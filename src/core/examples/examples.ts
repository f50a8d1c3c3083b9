import { least, sum } from 'd3-array';
import { groupBy } from '../counting';
import type { LabelledRow, Layout } from '../data/dataset';
import { hash, seededOrder } from '../data/hash';
import type { Label } from '../data/labels';
import { ranked } from '../data/order';
import { memory } from '../data/remembered';
import { textKeyOf } from '../data/text';
import { inputError, type Place } from '../diagnostics';
import { count } from '../format';
import { quote } from '../names';
import type { ExampleSettings } from '../settings/schema';
import { taskFor } from '../tasks/kinds/taskFor';
import type { TaskShape } from '../tasks/task';
import { draw } from './draw';

/** The rows that examples come from, and that baselines learn from. */
export interface Pool {
  /** For messages, as in "train.csv". */
  name: string;
  /** It is what a split left over, so the user did not choose how many rows each label has. */
  isTrainingPart: boolean;
  /** How many rows were left out for being in a group that is evaluated. */
  inJudgedGroups?: number;
  layout: Layout;
  rows: LabelledRow[];
  textColumns: number[];
}

export interface Example extends LabelledRow {
  textKey: string;
  /** The label that it is an example of. See `Task.classesOf`. */
  of: string;
  /** 32 bits of its id's hash, to draw it by. */
  lot: number;
}

/** Plain data, so that it can cross from a worker. */
export interface ExampleSource extends Omit<Pool, 'rows'> {
  settings: Omit<ExampleSettings, 'from'>;
  /** For each label, and then for each class that stands in for one, distinct texts in their seeded order. For `fixed`, only as many as can be needed. */
  candidates: Example[][];
  /** For `fixed`, what rows are shown, in the prompt's order. */
  chosen: Example[];
  /** For `nearest`, by a row's text key, the candidates that can matter to it, the nearest first. */
  nearest?: Map<string, Example[]>;
}

const defaultPerLabel = 2;
const queuesOf = memory();

const bitsOf = (...parts: (string | number)[]) => parseInt(hash(...parts).slice(0, 8), 16);

/** The most examples of one label that a row is shown, and how many in all. */
export function amountsOf({ settings, candidates }: Pick<ExampleSource, 'settings' | 'candidates'>) {
  const each = settings.count ?? settings.perLabel ?? defaultPerLabel;
  return { each, total: settings.count ?? each * candidates.length };
}

export function exampleSource(
  { rows, ...pool }: Pool,
  shape: TaskShape,
  { from, ...settings }: ExampleSettings,
  place: Place | undefined,
): ExampleSource {
  const tooFew = (what: string, setting: string) =>
    inputError(place, `There ${what} in ${pool.name}. Add rows to it, or lower examples.${setting}.`);
  const only = (found: number) => `${found === 1 ? 'is' : 'are'} ${count(found, 'distinct example')}`;
  const { each } = amountsOf({ settings, candidates: [] });
  const names = shape.labels.map(({ name }) => name);
  const candidates = queuesOf(rows, [names, settings, pool.textColumns], () => {
    const task = taskFor(shape);
    const queues = new Map(names.map((name) => [name, new Map<string, Example>()]));
    for (const row of ranked(rows, settings.seed)) {
      // A row with several labels stands for the one that has the fewest examples so far.
      const of = least(task.classesOf(row.gold), (name) => queues.get(name)?.size ?? 0)!;
      const distinct = queues.get(of) ?? queues.set(of, new Map()).get(of)!;
      if (settings.pick === 'fixed' && distinct.size > 2 * each) continue;
      const textKey = textKeyOf(row, pool.textColumns);
      if (!distinct.has(textKey))
        distinct.set(textKey, { ...row, textKey, of, lot: bitsOf(row.drawKey ?? row.id) });
    }
    return [...queues.values()].map((distinct) => [...distinct.values()]);
  });

  const { total } = amountsOf({ settings, candidates });
  const available = sum(candidates, ({ length }) => length);
  const scarce = settings.count === undefined ? names.findIndex((_, i) => candidates[i]!.length < each) : -1;
  if (pool.isTrainingPart && available === 0 && (settings.count ?? each) > 0)
    throw inputError(
      place,
      `There is no row in ${pool.name}. Lower the shares in data.split, or name a file in examples.from.`,
    );
  if (!pool.isTrainingPart && scarce >= 0)
    throw tooFew(`${only(candidates[scarce]!.length)} of ${quote(names[scarce]!)}, not ${each},`, 'perLabel');
  if (!pool.isTrainingPart && available < (settings.count ?? 0))
    throw tooFew(`${only(available)}, not ${total},`, 'count');
  const chosen =
    settings.pick === 'fixed'
      ? interleave(
          candidates.map((queue) => queue.slice(0, names.length === candidates.length ? Infinity : each)),
          total,
          settings.seed,
        )
      : [];
  return { ...pool, settings, candidates, chosen };
}

/** Says so if the training part has fewer examples than the settings ask for. */
export function noteOnScarceExamples(source: ExampleSource, labels: readonly Label[]): string | undefined {
  const { settings, candidates, name } = source;
  const { each, total } = amountsOf(source);
  const scarce = labels.flatMap((label, i) =>
    candidates[i]!.length < each ? `${count(candidates[i]!.length)} of ${quote(label.name)}` : [],
  );
  const available = sum(candidates, ({ length }) => length);
  const remedy = 'For more, label more rows, or lower the shares in data.split.';
  if (settings.count !== undefined)
    return available < total
      ? `The prompt has ${count(available, 'example')}, not ${total}, since ${name} has no more. ${remedy}`
      : undefined;
  const listed =
    scarce.slice(0, 12).join(', ') +
    (scarce.length > 12 ? `, and too few of ${count(scarce.length - 12, 'other label')}` : '');
  return scarce.length
    ? `The prompt asks for ${count(each, 'example')} of each label, but ${name} has only ${listed}. It shows those that there are. ${remedy}`
    : undefined;
}

/** A round takes the next of each label, in an order of its own. */
function interleave(queues: Example[][], total: number, seed: number | string): Example[] {
  const examples: Example[] = [];
  for (let round = 0; examples.length < total; round++) {
    const next = queues.flatMap((queue) => queue[round] ?? []);
    if (next.length === 0) break;
    examples.push(...seededOrder(next, `${seed} round ${round}`, ({ of }) => of));
  }
  return examples.slice(0, total);
}

/** A row, or a copy of its text, is never its own example: the next in line takes its place, if there is one. */
export function examplesFor(source: ExampleSource, textKeys: string[]): Example[] {
  const textKey = textKeys[0]!;
  const { settings, candidates, chosen } = source;
  const { each, total } = amountsOf(source);
  const isOther = (example: Example) => !textKeys.includes(example.textKey);
  switch (settings.pick) {
    case 'fixed': {
      if (chosen.every(isOther)) return chosen;
      const reserves = groupBy(
        candidates.flat().filter((example) => isOther(example) && !chosen.includes(example)),
        ({ of }) => of,
      );
      return chosen.flatMap((example) =>
        isOther(example) ? example : (reserves.get(example.of)?.shift() ?? []),
      );
    }
    case 'random': {
      const lot = bitsOf(settings.seed, textKey);
      const queues = candidates.map((all) => draw(all, each, lot, isOther));
      return interleave(queues, total, `${settings.seed} ${lot}`);
    }
    case 'nearest': {
      const others = source.nearest?.get(textKey)?.filter(isOther) ?? [];
      const byLabel = groupBy(others.slice(0, settings.count), ({ of }) => of);
      const queues = [...byLabel.values()].map((queue) => queue.slice(0, each));
      return interleave(queues, total, `${settings.seed} ${bitsOf(textKey)}`);
    }
  }
}
