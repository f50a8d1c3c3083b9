import { seededOrder } from './hash';
import { memory } from './remembered';

const orders = memory();

/** The lowest hash of seed and id first. */
export function ranked<R extends { id: string; drawKey?: string }>(
  rows: readonly R[],
  seed: number | string,
): R[] {
  return orders(rows, seed, () => seededOrder(rows, seed, ({ id, drawKey }) => drawKey ?? id));
}
