import { sum } from 'd3-array';
import { labelMatcher, valueMatcher, type Label } from './labels';
import type { Table } from './table';

// A column of Hugging Face's classes holds numbers, whose names are in the file's schema. Either spelling is the class.

/** Gives a class's number the spelling that the settings use, which by default is its name. A negative one is no class. */
export function classSpeller(
  names: string[],
  labels: readonly Label[],
  relabelKeys: string[],
): (cell: string) => string {
  const [isNamed, isAnswer] = [
    valueMatcher([...labels.map(({ name }) => name), ...relabelKeys]),
    labelMatcher(labels),
  ];
  const weightOf = (spelling: string) =>
    isNamed(spelling) !== undefined ? 2 : Number(isAnswer(spelling) !== undefined);
  const total = (spellings: string[]) => sum(spellings, (spelling) => weightOf(spelling));
  // The whole column decides, since names can be numbers too: the classes 0 to 4 may be named 1 to 5.
  const prefersNumbers = total(names.map((_, number) => String(number))) > total(names);
  const areApart = names.every((name) => !/^\d+$/.test(name));
  return (cell) => {
    const name = /^\d+$/.test(cell) ? names[Number(cell)] : undefined;
    if (name === undefined) return /^-\d+$/.test(cell) ? '' : cell;
    const [first, second] = prefersNumbers ? [cell, name] : [name, cell];
    return areApart && weightOf(first) === 0 && weightOf(second) > 0 ? second : first;
  };
}

/** Lets predictions and replies give a class in its other spelling. `labelOf` gives the label of a class's number. */
export function withClassAliases(
  labels: Label[],
  names: string[],
  labelOf: (cell: string) => string | undefined,
): Label[] {
  const match = labelMatcher(labels);
  const spellings = names.map((name, number) => ({
    label: labelOf(String(number)),
    both: [name, String(number)],
  }));
  // Where one spelling could be another class, the other is not used at all.
  const isSafe = (side: number) =>
    spellings.every(
      ({ label, both }, i) =>
        (match(both[side]!) ?? label) === label &&
        !spellings.some((other, j) => j !== i && other.both[1 - side] === both[side]),
    );
  const sides = [0, 1].filter(isSafe);
  return labels.map((label) => {
    const aliases = spellings
      .flatMap(({ label: owner, both }) => (owner === label.name ? sides.map((side) => both[side]!) : []))
      .filter((spelling) => match(spelling) === undefined);
    return aliases.length ? { ...label, aliases } : label;
  });
}

export function classNamesOf(
  { classNames }: Pick<Table, 'classNames'>,
  gold: number[],
): string[] | undefined {
  return gold.map((column) => classNames?.get(column)).find(Boolean);
}
