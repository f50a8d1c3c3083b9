import { distance } from 'fastest-levenshtein';
import type { DiagnosticDetail } from './diagnostics';

/** The form in which names and labels are compared when they are not exactly equal. */
export function fold(text: string): string {
  // Going through upper case folds pairs that lower case alone misses, such as ß and SS.
  return text.trim().normalize('NFKC').toUpperCase().toLowerCase();
}

/** The index of `name`: exactly, else trimmed and case-folded. -1 if there is none, or more than one. */
export function findName(names: readonly string[], name: string): number {
  const exact = names.indexOf(name);
  if (exact >= 0) return exact;
  const folded = names.map(fold);
  const index = folded.indexOf(fold(name));
  return index === folded.lastIndexOf(fold(name)) ? index : -1;
}

/** Quoted, on one line, and cut to a length that suits a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 59)}…` : text);
}

export function quoteAll(texts: readonly string[]): string {
  const shown = texts.slice(0, 12).map(quote).join(', ');
  return texts.length > 12 ? `${shown} and ${texts.length - 12} more` : shown;
}

/** The known name that `name` is most likely a typo for. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const sorted = (text: string) => [...text].sort().join('');
  const typed = fold(name).slice(0, 200);
  // Swapped letters are one typo, though they are two edits.
  const typos = (other: string) =>
    Math.min(distance(typed, other), sorted(typed) === sorted(other) ? 1 : Infinity);
  const allowed = Math.min(typed.length - 1, Math.max(1, Math.floor(typed.length / 3)));
  return known
    .map((candidate) => ({ candidate, gap: typos(fold(candidate).slice(0, 200)) }))
    .sort((a, b) => a.gap - b.gap)
    .find(({ gap }) => gap <= allowed)?.candidate;
}

/** `advice` is a sentence that names the nearest of the known names, or else all of them. `meant` goes in the detail. */
export function suggest(
  name: string,
  known: readonly string[],
  plural: string,
): { advice: string; meant?: string } {
  const meant = nearestName(name, known);
  return meant === undefined
    ? { advice: `The ${plural} are ${quoteAll(known)}.` }
    : { advice: `Did you mean ${quote(meant)}?`, meant };
}

/** The last two arguments of an error that says `fault`, and then suggests a name. */
export function unknownName(
  fault: string,
  name: string,
  known: readonly string[],
  plural: string,
): [message: string, detail: DiagnosticDetail] {
  const { advice, meant } = suggest(name, known, plural);
  return [`${fault} ${advice}`, { code: 'unknownName', meant }];
}

/** The source of a regular expression that matches this text. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
