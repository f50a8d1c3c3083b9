import { fsum } from 'd3-array';
import type { Statistic, Terms } from './statistic';

/** What was sampled as one: a group of rows, or a row alone. */
export interface Unit {
  /** Indices of rows. */
  rows: number[];
  /** How many units this stands for. Equal rows that are alone are listed once. */
  count: number;
}

/** The units of two runs on the same rows, or of one run given twice. Rows that add nothing to any sum are in none. */
export function unitsOf(
  first: readonly Terms[],
  second: readonly Terms[],
  groups?: ArrayLike<number>,
): Unit[] {
  const units: Unit[] = [];
  const unchanged = new Map<Terms, Unit>();
  const changedFrom = new Map<Terms, Map<Terms, Unit>>();
  const addAlone = (row: number) => {
    const [before, after] = [first[row]!, second[row]!];
    let seen = before === after ? unchanged : changedFrom.get(before);
    if (!seen) changedFrom.set(before, (seen = new Map<Terms, Unit>()));
    let unit = seen.get(after);
    if (!unit) {
      unit = { rows: [row], count: 0 };
      seen.set(after, unit);
      units.push(unit);
    }
    unit.count++;
  };
  const members = new Map<number, number[]>();
  for (let row = 0; row < first.length; row++) {
    if (first[row]!.length === 0 && second[row]!.length === 0) continue;
    if (!groups) addAlone(row);
    else if (members.has(groups[row]!)) members.get(groups[row]!)!.push(row);
    else members.set(groups[row]!, [row]);
  }
  for (const rows of members.values()) {
    if (rows.length === 1) addAlone(rows[0]!);
    else units.push({ rows, count: 1 });
  }
  return units;
}

export const areIndependent = (units: readonly Unit[]) => units.every(({ rows }) => rows.length === 1);

/** It is exact, so the units' order cannot matter. */
export function sumOver(units: readonly Unit[], amountOf: (unit: Unit, index: number) => number): number {
  return fsum(units, (unit, index) => unit.count * amountOf(unit, index));
}

/** Kish's effective number of units: how many of equal weight would be as informative. */
export function effectiveCount(
  units: readonly Unit[],
  weightOf: (unit: Unit, index: number) => number,
): number {
  const squares = sumOver(units, (unit, index) => weightOf(unit, index) ** 2);
  return squares && sumOver(units, weightOf) ** 2 / squares;
}

/**
 * Sums are kept as whole numbers of this part of a row, which every number up to 16 divides. So even a mean of several
 * rows adds up exactly, in any order, and taking a row out again leaves no rounding error to pass for a row.
 */
export const partsOfRow = 720_720;

export function addTerms(sums: Float64Array, terms: Terms, times: number): void {
  for (const term of terms) sums[term[0]]! += times * Math.round(term[1] * partsOfRow);
}

export function sumsOf({ size }: Statistic, rows: readonly Terms[], units: readonly Unit[]): Float64Array {
  const sums = new Float64Array(size);
  for (const unit of units) for (const row of unit.rows) addTerms(sums, rows[row]!, unit.count);
  return sums;
}
