// Drawing examples at random for a row, in a time that hardly grows with the pool.

/** `lot` is 32 bits of a hash. */
interface Candidate {
  lot: number;
}

// With one point, a candidate's chance would be the gap before it. With this many, chances are nearly even.
const pointsOnCircle = 32;
// The lots are also side by side in memory, where a search of a large pool finds them several times as fast.
const circles = new WeakMap<readonly Candidate[], { circle: Candidate[]; lots: Uint32Array }>();

/**
 * Candidates lie on a circle by their lots, and `lot` marks points on it. Those that follow a point most closely are
 * drawn. That depends on no other candidate, so adding or removing one changes only the draws that hold it.
 */
export function draw<C extends Candidate>(
  candidates: readonly C[],
  amount: number,
  lot: number,
  isAllowed: (candidate: C) => boolean,
): C[] {
  if (!circles.has(candidates)) {
    const circle = candidates.toSorted((a, b) => a.lot - b.lot);
    circles.set(candidates, { circle, lots: Uint32Array.from(circle, ({ lot }) => lot) });
  }
  const { circle, lots } = circles.get(candidates) as { circle: C[]; lots: Uint32Array };
  const walks = Array.from({ length: pointsOnCircle }, (_, number) => {
    const point = scramble(scramble(lot) + Math.imul(number, 0x9e3779b9));
    return { point, start: firstFrom(lots, point), steps: 0 };
  });
  const placeOf = ({ start, steps }: (typeof walks)[number]) => (start + steps) % circle.length;
  const distanceOf = (walk: (typeof walks)[number]) => (lots[placeOf(walk)]! - walk.point) >>> 0;

  const drawn = new Set<C>();
  while (drawn.size < amount && circle.length > 0) {
    const closest = walks.reduce((best, walk) => (distanceOf(walk) < distanceOf(best) ? walk : best));
    const next = circle[placeOf(closest)]!;
    if (isAllowed(next)) drawn.add(next);
    if (++closest.steps === circle.length) break;
  }
  return [...drawn];
}

/** The index of the first lot that is not below `point`. */
function firstFrom(lots: Uint32Array, point: number): number {
  let [low, high] = [0, lots.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (lots[middle]! < point) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The last step of MurmurHash3. */
function scramble(bits: number): number {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
