import type { DiagnosticDetail } from '../diagnostics';
import { quote, unknownName } from '../names';
import { entriesIn } from './values';

/** What is known of a value before any row is rendered. */
export type Shape =
  | { kind: 'unknown' }
  | { kind: 'scalar' }
  | { kind: 'list'; item: Shape }
  /** Asking for a field, or for the `names` of all, is what makes it available to a row. */
  | { kind: 'fields'; field(name: string): Shape | Unusable; names(): string[] };

/** A name that cannot be used. One that is merely missing may still have a `default`. */
export interface Unusable {
  kind: 'missing' | 'forbidden';
  message: string;
  /** A known name is so like it that it is probably that one mistyped. */
  isNearMiss?: boolean;
  detail?: DiagnosticDetail;
}

export const scalar: Shape = { kind: 'scalar' };
export const unknown: Shape = { kind: 'unknown' };

export function shapeOf(data: unknown): Shape {
  if (Array.isArray(data)) {
    const records = data.map(entriesIn);
    const areRecords = records.length > 0 && records.every((entries) => entries !== undefined);
    return {
      kind: 'list',
      item: areRecords ? shapeOf(new Map(records.flatMap((entries) => [...entries]))) : unknown,
    };
  }
  const entries = entriesIn(data);
  if (!entries) return scalar;
  return {
    kind: 'fields',
    names: () => [...entries.keys()],
    field(name) {
      if (entries.has(name)) return shapeOf(entries.get(name));
      const [message, detail] = unknownName(
        `Unknown field ${quote(name)}.`,
        name,
        [...entries.keys()],
        'fields',
      );
      return { kind: 'missing', message, detail };
    },
  };
}

export function hasFields(shape: Shape): boolean {
  return shape.kind === 'fields' || (shape.kind === 'list' && hasFields(shape.item));
}

export const isUsable = (shape: Shape | Unusable): shape is Shape => !('message' in shape);

/** A value that may be any of these. What is asked of it is asked of each, so that no row slips past the checks. */
export function anyOf(shapes: Shape[]): Shape {
  const all = [...new Set(shapes)];
  const maps = all.filter((shape) => shape.kind === 'fields');
  if (all.length === 1 || maps.length === 1) return maps[0] ?? all[0]!;
  if (maps.length > 1) {
    const field = (name: string) => {
      const found = maps.map((map) => map.field(name));
      const usable = found.filter(isUsable);
      return found.find(({ kind }) => kind === 'forbidden') ?? (usable.length ? anyOf(usable) : found[0]!);
    };
    return { kind: 'fields', field, names: () => [...new Set(maps.flatMap((map) => map.names()))] };
  }
  const items = all.flatMap((shape) => (shape.kind === 'list' && hasFields(shape) ? shape.item : []));
  return items.length ? { kind: 'list', item: anyOf(items) } : unknown;
}
