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
import { draw } from './draw';

/** The rows that examples come from, and that baselines learn from. */
export interface Pool {
  /** For messages, as in "train.csv". */
  name: string;
  layout: Layout;
  rows: LabelledRow[];
  textColumns: number[];
}

export interface Example extends LabelledRow {
  textKey: string;
  /** 32 bits of its id's hash, to draw it by. */
  lot: number;
}

/** Plain data, so that it can cross from a worker. */
export interface ExampleSource extends Omit<Pool, 'rows'> {
  settings: Omit<ExampleSettings, 'from'>;
  /** For each label, distinct texts in their seeded order. For `fixed`, only as many as can be needed. */
  candidates: Example[][];
  /** For `fixed`, what rows are shown, in the prompt's order. */
  chosen: Example[];
  /** For `nearest`, by a row's text key, the candidates that can matter to it, the nearest first. */
  nearest?: Map<string, Example[]>;
}

const defaultPerLabel = 2;
const queuesOf = memory();

const lotOf = (...parts: (string | number)[]) => parseInt(hash(...parts).slice(0, 8), 16);

/** The most examples of one label that a row is shown, and how many in all. */
export function amountsOf({ settings, candidates }: Pick<ExampleSource, 'settings' | 'candidates'>) {
  const each = settings.count ?? settings.perLabel ?? defaultPerLabel;
  return { each, total: settings.count ?? each * candidates.length };
}

export function exampleSource(
  { rows, ...pool }: Pool,
  labels: readonly Label[],
  { from, ...settings }: ExampleSettings,
  place: Place | undefined,
): ExampleSource {
  const tooFew = (what: string, setting: string) =>
    inputError(place, `There ${what} in ${pool.name}. Add rows to it, or lower examples.${setting}.`);
  const only = (found: number) => `${found === 1 ? 'is' : 'are'} ${count(found, 'distinct example')}`;
  const { each } = amountsOf({ settings, candidates: [] });
  const names = labels.map(({ name }) => name);
  const candidates = queuesOf(rows, [names, settings, pool.textColumns], () => {
    const byLabel = groupBy(ranked(rows, settings.seed), ({ gold }) => gold);
    return names.map((name) => {
      const distinct = new Map<string, Example>();
      for (const row of byLabel.get(name) ?? []) {
        if (settings.pick === 'fixed' && distinct.size > 2 * each) break;
        const textKey = textKeyOf(row, pool.textColumns);
        if (!distinct.has(textKey))
          distinct.set(textKey, { ...row, textKey, lot: lotOf(row.drawKey ?? row.id) });
      }
      if (settings.count === undefined && distinct.size < each)
        throw tooFew(`${only(distinct.size)} of ${quote(name)}, not ${each},`, 'perLabel');
      return [...distinct.values()];
    });
  });

  const { total } = amountsOf({ settings, candidates });
  const available = candidates.reduce((sum, { length }) => sum + length, 0);
  if (available < total) throw tooFew(`${only(available)}, not ${total},`, 'count');
  const chosen = settings.pick === 'fixed' ? interleave(candidates, total, settings.seed) : [];
  return { ...pool, settings, candidates, chosen };
}

/** A round takes the next of each label, in an order of its own. */
function interleave(queues: Example[][], total: number, seed: number | string): Example[] {
  const examples: Example[] = [];
  for (let round = 0; examples.length < total; round++) {
    const next = queues.flatMap((queue) => queue[round] ?? []);
    if (next.length === 0) break;
    examples.push(...seededOrder(next, `${seed} round ${round}`, ({ gold }) => gold));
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
        ({ gold }) => gold,
      );
      return chosen.flatMap((example) =>
        isOther(example) ? example : (reserves.get(example.gold)?.shift() ?? []),
      );
    }
    case 'random': {
      const lot = lotOf(settings.seed, textKey);
      const queues = candidates.map((all) => draw(all, each, lot, isOther));
      return interleave(queues, total, `${settings.seed} ${lot}`);
    }
    case 'nearest': {
      const others = source.nearest?.get(textKey)?.filter(isOther) ?? [];
      const byLabel = groupBy(others.slice(0, settings.count), ({ gold }) => gold);
      const queues = [...byLabel.values()].map((queue) => queue.slice(0, each));
      return interleave(queues, total, `${settings.seed} ${lotOf(textKey)}`);
    }
  }
}
