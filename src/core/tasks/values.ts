import type { ValueTask } from '../settings/schema';

// Gold and predictions are text, in one fixed form for each task: a label's name, an extracted value, or JSON.

export type TaskName = ValueTask | 'fields';

/** These stand in for a label where rows are grouped by theirs. */
export const [noLabels, noText, someText] = ['(no labels)', '(no value)', '(a value)'] as const;

/** Undefined for a text that is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const setText = (names: Iterable<string>): string => JSON.stringify([...new Set(names)].sort());

export const setIn = (value: string): string[] => JSON.parse(value) as string[];

/** A value as JSON holds it. */
export function valueAsJson(task: TaskName | undefined, value: string): unknown {
  return task === 'multiple' || task === 'fields' ? JSON.parse(value) : value;
}

/** A field that could not be read is left out. */
export function fieldsText(
  fields: [field: { name: string; task: ValueTask }, value: string | null][],
): string {
  const entries = fields.flatMap(([{ name, task }, value]) =>
    value === null ? [] : [[name, valueAsJson(task, value)] as const],
  );
  return JSON.stringify(Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))));
}

export function fieldsIn(value: string): Map<string, string> {
  const entries = Object.entries(JSON.parse(value) as Record<string, string | string[]>);
  return new Map(entries.map(([name, inner]) => [name, Array.isArray(inner) ? setText(inner) : inner]));
}

/** A value for people to read. */
export function shownValue(task: TaskName | undefined, value: string): string {
  if (task === 'multiple') return setIn(value).join(', ') || noLabels;
  if (task !== 'fields') return value || noText;
  return Object.entries(JSON.parse(value) as Record<string, string | string[]>)
    .map(
      ([name, inner]) => `${name}: ${Array.isArray(inner) ? inner.join(', ') || noLabels : inner || noText}`,
    )
    .join('; ');
}
