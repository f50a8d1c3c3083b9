import { tally } from '../counting';
import { inputError, type Place } from '../diagnostics';
import { fold, quote, unknownName } from '../names';
import type { LabelSetting } from '../settings/schema';

export interface Label {
  name: string;
  /** The answers that count for it. The first is the one that prompts show. */
  answers: string[];
  /** Other spellings that the dataset gives it, which are read and never asked for. */
  aliases?: string[];
}

export const mostLabels = 1000;

export function resolveLabels(
  settings: LabelSetting[],
  placeOf: (index: number) => Place | undefined,
): Label[] {
  if (settings.length > mostLabels)
    throw inputError(placeOf(mostLabels), 'There can be at most 1,000 labels.');
  const names = new Set<string>();
  const stated = new Map<string, string>();
  settings.forEach(({ name, answer }, i) => {
    if (names.has(name))
      throw inputError(placeOf(i), `The label ${quote(name)} is listed twice. Remove one.`);
    names.add(name);
    for (const word of new Set([answer].flat())) {
      const other = stated.get(word);
      if (other !== undefined) {
        const both = `${quote(other)} and ${quote(name)}`;
        throw inputError(
          placeOf(i),
          `The labels ${both} share the answer ${quote(word)}. Give each its own.`,
          { code: 'sharedAnswer', labels: [name, other] },
        );
      }
      stated.set(word, name);
    }
  });

  // A letter case that two labels could claim counts for neither.
  const cases = settings.map(({ answer }) => (typeof answer === 'string' ? letterCases(answer) : []));
  const claims = new Map<string, number>();
  for (const word of cases.flat()) claims.set(word, (claims.get(word) ?? 0) + 1);
  return settings.map(({ name, answer }, i) => ({
    name,
    answers: [
      ...new Set([answer].flat()),
      ...cases[i]!.filter((word) => !stated.has(word) && claims.get(word) === 1),
    ],
  }));
}

/** The labels as the settings spell them, before any is checked. */
export function statedLabels(settings: LabelSetting[] = []): Label[] {
  return settings.map(({ name, answer }) => ({ name, answers: [answer].flat() }));
}

function letterCases(word: string): string[] {
  const lower = word.toLowerCase();
  const raise = (pattern: RegExp) => lower.replace(pattern, (letter) => letter.toUpperCase());
  return [...new Set([lower, raise(/^./u), raise(/(?<=^| )./gu), word.toUpperCase()])];
}

const withoutFinalZeros = (text: string) => text.trim().replace(/^(-?\d+)(?:\.0*|,00)$/, '$1');

/** Equal for values that differ only in how a file was saved: in case, padding or a final ".0". */
export const savedForm = (text: string) => fold(withoutFinalZeros(text));

/** For a file in which `1,5` is a number. */
export const withDecimalPoint = (text: string) => text.replace(/^(\s*[-+]?\d+),(\d+\s*)$/, '$1.$2');

/** The distinct gold values, sorted. Spellings that differ in case, padding or a final ".0" are one label. */
export function labelsFromGold(cells: Iterable<string>): string[] {
  const counts = new Map<string, number>();
  for (const [cell, times] of tally(cells)) {
    const spelling = withoutFinalZeros(cell);
    if (spelling) counts.set(spelling, (counts.get(spelling) ?? 0) + times);
  }
  const commonest = new Map<string, string>();
  for (const spelling of [...counts.keys()].sort().sort((a, b) => counts.get(b)! - counts.get(a)!)) {
    if (!commonest.has(fold(spelling))) commonest.set(fold(spelling), spelling);
  }
  const names = [...commonest.values()].sort();
  return names.every((name) => asNumber(name) !== undefined)
    ? names.sort((a, b) => Number(a) - Number(b))
    : names;
}

function asNumber(text: string): string | undefined {
  const isExactNumber =
    /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)$/.test(text.trim()) && Math.abs(Number(text)) < 2 ** 53;
  return isExactNumber ? String(Number(text)) : undefined;
}

/** Matches a cell to a label, then to an answer: exactly, then trimmed and case-folded, then as a number. */
export function labelMatcher(labels: readonly Label[]): (cell: string) => string | undefined {
  const forms = [(text: string) => text, (text: string) => text.trim(), fold, withoutFinalZeros, asNumber];
  const spellings = [
    (label: Label) => [label.name],
    (label: Label) => label.answers,
    (label: Label) => label.aliases ?? [],
  ];
  const lookups = spellings.flatMap((wordsOf) =>
    forms.map((form) => {
      // A form that fits two labels matches neither.
      const names = new Map<string | undefined, string | undefined>([[undefined, undefined]]);
      for (const label of labels) {
        for (const key of new Set(wordsOf(label).map(form)))
          names.set(key, names.has(key) ? undefined : label.name);
      }
      return (cell: string) => names.get(form(cell));
    }),
  );
  const matches = new Map<string, string | undefined>();
  const match = (cell: string) =>
    lookups.reduce<string | undefined>((name, lookup) => name ?? lookup(cell), undefined);
  return (cell) => (matches.has(cell) ? matches : matches.set(cell, match(cell))).get(cell);
}

/** The label that a setting names. */
export function requireLabel(labels: readonly Label[], given: string, place: Place | undefined): string {
  const match = labelMatcher(labels)(given);
  if (match !== undefined) return match;
  const names = labels.map(({ name }) => name);
  throw inputError(place, ...unknownName(`${quote(given)} is not a label.`, given, names, 'labels'));
}

/** Matches a cell to one of some values, in the same way. */
export function valueMatcher(values: readonly string[]): (cell: string) => string | undefined {
  return labelMatcher(values.map((name) => ({ name, answers: [] })));
}

/**
 * As `valueMatcher`, for a column with the values `present`. A cell is not matched as a number to a value that the
 * column has as it is written, since 3.1 and 3.10 are then two things.
 */
export function closestMatcher(
  values: readonly string[],
  present: Iterable<string>,
): (cell: string) => string | undefined {
  const match = valueMatcher(values);
  const written = new Set(Array.from(present, savedForm));
  return (cell) => {
    const value = match(cell);
    return value !== undefined && savedForm(value) !== savedForm(cell) && written.has(savedForm(value))
      ? undefined
      : value;
  };
}

/** Applies `data.relabel` to a value, which is one of those `present`. */
export function relabeller(
  relabel: Record<string, string> = {},
  present: Iterable<string> = [],
): (value: string) => string {
  const targets = new Map(Object.entries(relabel));
  const sourceOf = closestMatcher([...targets.keys()], targets.size ? present : []);
  return (value) => targets.get(sourceOf(value) ?? value) ?? value;
}
