import { inputError, type Place } from '../diagnostics';
import { baseName, count } from '../format';
import { fold, quote } from '../names';
import type { ExampleSettings } from '../settings/schema';
import type { LabelledRow, Layout, Row } from './dataset';
import { seededOrder } from './hash';
import type { Label } from './labels';
import { rankByLabel } from './sample';

export interface Example extends LabelledRow {
  /** Equal for copies of one text. */
  textKey: string;
}

export interface ExamplePool {
  layout: Layout;
  /** The examples that rows get, in the prompt's order. */
  chosen: Example[];
  /** For each label, the next in line. */
  reserves: Map<string, Example>;
}

export function textKeyOf(row: Row, textColumns: readonly number[]): string {
  return JSON.stringify(textColumns.map((column) => fold(row.cells[column]!).replace(/\s+/g, ' ')));
}

/** Examples are interleaved by label: a round takes the next of each, in an order of its own. */
export function chooseExamples(
  pool: { layout: Layout; rows: LabelledRow[]; textColumns: number[] },
  labels: readonly Label[],
  settings: ExampleSettings,
  place: Place | undefined,
): ExamplePool {
  const perLabel = settings.perLabel ?? 2;
  const wanted = settings.count ?? perLabel * labels.length;
  const tooFew = (what: string, setting: string) =>
    inputError(
      place,
      `${baseName(pool.layout.file)} has ${what}. Add rows to it, or lower examples.${setting}.`,
    );

  const ranked = rankByLabel(pool.rows, settings.seed);
  const queues = labels.map(({ name }) => {
    const distinct = new Map<string, Example>();
    for (const row of ranked.get(name) ?? []) {
      if (distinct.size > wanted) break;
      const textKey = textKeyOf(row, pool.textColumns);
      if (!distinct.has(textKey)) distinct.set(textKey, { ...row, textKey });
    }
    if (settings.count === undefined && distinct.size < perLabel) {
      throw tooFew(
        `${count(distinct.size, 'distinct example')} of ${quote(name)}, not ${perLabel}`,
        'perLabel',
      );
    }
    return { name, examples: [...distinct.values()] };
  });

  const chosen: Example[] = [];
  for (let round = 0; chosen.length < wanted; round++) {
    const left = queues.filter(({ examples }) => examples.length > 0);
    if (left.length === 0)
      throw tooFew(`${count(chosen.length, 'distinct example')}, not ${wanted}`, 'count');
    const order = seededOrder(left, `${settings.seed} round ${round}`, ({ name }) => name);
    for (const { examples } of order.slice(0, wanted - chosen.length)) chosen.push(examples.shift()!);
  }
  const reserves = queues.flatMap(({ name, examples: [next] }) => (next ? [[name, next] as const] : []));
  return { layout: pool.layout, chosen, reserves: new Map(reserves) };
}

/** A row, or a copy of its text, is never its own example: the next in line takes its place, if there is one. */
export function examplesFor({ chosen, reserves }: ExamplePool, textKey: string): Example[] {
  return chosen.flatMap((example) => {
    const shown = example.textKey === textKey ? reserves.get(example.gold) : example;
    return shown && shown.textKey !== textKey ? [shown] : [];
  });
}
