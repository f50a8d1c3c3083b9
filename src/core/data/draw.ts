// Drawing examples at random for a row, in a time that hardly grows with the pool.

/** `lot` is 32 bits of a hash. */
interface Candidate {
  lot: number;
}

// With one point, a candidate's chance would be the gap before it. With this many, chances are nearly even.
const pointsOnCircle = 32;
const circles = new WeakMap<readonly Candidate[], Candidate[]>();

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
  if (!circles.has(candidates))
    circles.set(
      candidates,
      candidates.toSorted((a, b) => a.lot - b.lot),
    );
  const circle = circles.get(candidates) as C[];
  const walks = Array.from({ length: pointsOnCircle }, (_, number) => {
    const point = scramble(scramble(lot) + Math.imul(number, 0x9e3779b9));
    return { point, start: firstFrom(circle, point), steps: 0 };
  });
  const nextOf = ({ start, steps }: (typeof walks)[number]) => circle[(start + steps) % circle.length]!;
  const distanceOf = (walk: (typeof walks)[number]) => (nextOf(walk).lot - walk.point) >>> 0;

  const drawn = new Set<C>();
  while (drawn.size < amount && circle.length > 0) {
    const closest = walks.reduce((best, walk) => (distanceOf(walk) < distanceOf(best) ? walk : best));
    if (isAllowed(nextOf(closest))) drawn.add(nextOf(closest));
    if (++closest.steps === circle.length) break;
  }
  return [...drawn];
}

/** The index of the first candidate whose lot is not below `point`. */
function firstFrom(circle: Candidate[], point: number): number {
  let [low, high] = [0, circle.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (circle[middle]!.lot < point) low = middle + 1;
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
