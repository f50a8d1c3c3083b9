import { expect, test } from 'vitest';
import { tally } from '../../src/core/counting';
import { hash } from '../../src/core/data/hash';
import { draw } from '../../src/core/examples/draw';

const lotOf = (text: string) => parseInt(hash(text).slice(0, 8), 16);
const poolOf = (length: number) => Array.from({ length }, (_, i) => ({ id: `c${i}`, lot: lotOf(`c${i}`) }));
const drawsFrom = (pool: ReturnType<typeof poolOf>, rows: number) =>
  Array.from({ length: rows }, (_, row) =>
    draw(pool, 2, lotOf(`row ${row}`), () => true).map(({ id }) => id),
  );

test('a draw looks at only a few candidates of a large pool', () => {
  let looks = 0;
  const pool = poolOf(20_000).map(({ lot }) => ({
    get lot() {
      looks++;
      return lot;
    },
  }));
  draw(pool, 2, 1, () => true);
  looks = 0;
  expect(draw(pool, 2, 2, () => true)).toHaveLength(2);
  expect(looks).toBeLessThan(1000);
});

test('adding or removing a candidate changes only the draws that hold it', () => {
  const [before, after] = [drawsFrom(poolOf(50), 1000), drawsFrom(poolOf(51), 1000)];
  const changed = after.filter((ids, row) => ids.join() !== before[row]!.join());
  expect(changed.length).toBeGreaterThan(0);
  expect(changed).toEqual(after.filter((ids) => ids.includes('c50')));
});

test.each([5, 20, 200])('each of %i candidates is drawn about as often', (size) => {
  const counts = [...tally(drawsFrom(poolOf(size), 100 * size).flat()).values()];
  expect(counts).toHaveLength(size);
  expect(Math.min(...counts)).toBeGreaterThan(80);
  expect(Math.max(...counts)).toBeLessThan(280);
});

test('a pool with too few allowed candidates gives all that it has', () => {
  const pool = poolOf(3);
  expect(
    draw(pool, 5, 7, ({ id }) => id !== 'c1')
      .map(({ id }) => id)
      .sort(),
  ).toEqual(['c0', 'c2']);
  expect(draw([], 5, 7, () => true)).toEqual([]);
});
