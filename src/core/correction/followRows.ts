import { bisectLeft, bisectRight } from 'd3-array';
import { groupBy } from '../counting';

// Where rows are in a file that has been edited since they were read. A wrong answer would let a correction land on
// another row, so a copy of a text is placed only on evidence.

export interface Described {
  /** What makes it this row. Copies have the same. */
  text: string;
  /** Its other cells, which may have been edited. */
  others: string[];
  gold: string | undefined;
}

export interface Earlier extends Described {
  index: number;
  /** How many rows of the file had its text. Undefined if that is not known. */
  copies: number | undefined;
}

/** A record's index. `unclear` if rows with its text are left, and nothing shows which of them it is. */
export type Whereabouts = number | 'gone' | 'unclear';

/** `earlier` are some of the `length` rows that the file had, and `now` are all that it has. */
export function followRows(earlier: Earlier[], length: number, now: Described[]): Whereabouts[] {
  const places = new Map<Earlier, number>();
  const holders = groupBy([...now.keys()], (index) => now[index]!.text);
  const holdersOf = ({ text }: Earlier) => holders.get(text) ?? [];
  const groups = groupBy(earlier, ({ text }) => text);
  const areAllKnown = ({ text, copies }: Earlier) => groups.get(text)!.length === copies;

  for (const row of earlier)
    if (row.copies === 1 && holdersOf(row).length === 1) places.set(row, holdersOf(row)[0]!);

  // A column that has changed on some row, as row numbers do, cannot tell copies apart.
  const steady = [...(earlier[0]?.others.keys() ?? [])].filter((column) =>
    [...places].every(([row, place]) => row.others[column] === now[place]!.others[column]),
  );
  const cellsOf = ({ others }: Described) => JSON.stringify(steady.map((column) => others[column]));
  for (const rows of groups.values()) {
    if (places.has(rows[0]!)) continue;
    const alike = groupBy(holdersOf(rows[0]!), (index) => cellsOf(now[index]!));
    for (const [cells, [row, twin]] of groupBy(rows, cellsOf)) {
      const [place, other] = alike.get(cells) ?? [];
      if (twin || place === undefined || other !== undefined) continue;
      // With another gold, this may be a copy that was never evaluated.
      if (areAllKnown(row!) || row!.gold === now[place]!.gold) places.set(row!, place);
    }
  }

  const anchors = [...places.values()].sort((a, b) => a - b);
  for (const { rows, from, to } of gapsBetween(earlier, places, [length, now.length])) {
    // Rows that were moved have no neighbours to go by.
    if (to[1] <= from[1] || bisectLeft(anchors, to[1]) > bisectRight(anchors, from[1])) continue;
    const shift = from[1] - from[0];
    for (const copies of groupBy(rows, ({ text }) => text).values()) {
      const all = holdersOf(copies[0]!);
      const between = all.slice(bisectRight(all, from[1]), bisectLeft(all, to[1]));
      const isInPlace =
        to[1] - to[0] === shift && copies.every(({ index, text }) => now[index + shift]!.text === text);
      if (isInPlace) for (const row of copies) places.set(row, row.index + shift);
      else if (areAllKnown(copies[0]!) && between.length === copies.length)
        copies.forEach((row, i) => places.set(row, between[i]!));
    }
  }

  // Copies that have only traded their gold were reordered, as sorting does, and not corrected.
  const placed = [...groups.values()]
    .filter(({ length }) => length > 1)
    .flatMap((rows) => [
      ...groupBy(
        rows.filter((row) => places.has(row)),
        cellsOf,
      ).values(),
    ]);
  for (const copies of placed) {
    const byGold = groupBy(
      copies.map((row) => places.get(row)!).sort((a, b) => b - a),
      (place) => now[place]!.gold ?? '',
    );
    const sorted = copies
      .toSorted((a, b) => a.index - b.index)
      .map((row) => [row, byGold.get(row.gold ?? '')?.pop()] as const);
    if (sorted.every(([, place]) => place !== undefined))
      for (const [row, place] of sorted) places.set(row, place!);
  }

  const taken = new Set(places.values());
  const spareTexts = new Set(now.flatMap(({ text }, index) => (taken.has(index) ? [] : text)));
  return earlier.map((row) => places.get(row) ?? (spareTexts.has(row.text) ? 'unclear' : 'gone'));
}

type Anchor = [before: number, now: number];

/** The stretches of rows that have no place yet, each with the placed rows or the file's ends on its two sides. */
function gapsBetween(earlier: Earlier[], places: Map<Earlier, number>, end: Anchor) {
  const gaps: { rows: Earlier[]; from: Anchor; to: Anchor }[] = [{ rows: [], from: [-1, -1], to: end }];
  for (const row of earlier.toSorted((a, b) => a.index - b.index)) {
    const [gap, place] = [gaps.at(-1)!, places.get(row)];
    if (place === undefined) gap.rows.push(row);
    else if (gap.rows.length === 0) gap.from = [row.index, place];
    else gaps.push({ rows: [], from: (gap.to = [row.index, place]), to: end });
  }
  return gaps.filter(({ rows }) => rows.length > 0);
}
