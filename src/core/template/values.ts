/** Looks a field up by name. Templates reach no property of a JavaScript object. */
export type Fields = ((name: string) => Value) & { names?: () => string[] };

export type Value = string | number | boolean | null | undefined | Value[] | Fields;

/** A value was used in a way that its kind does not allow. The renderer adds the place. */
export class ValueError extends Error {}

export const longestPrompt = 8_000_000;

export function tooLong(): ValueError {
  return new ValueError('This makes a prompt of over 8 million characters. Shorten the template or the row.');
}

/** Plain data, such as an input's default, as a template value. */
export function valueOf(data: unknown): Value {
  if (Array.isArray(data)) return data.map(valueOf);
  const entries = entriesIn(data);
  return entries
    ? Object.assign((name: string) => valueOf(entries.get(name)), { names: () => [...entries.keys()] })
    : (data as Value);
}

/** The fields of an object, or of a `Map`, which plain data has where an object would sort keys that are numbers. */
export function entriesIn(data: unknown): Map<string, unknown> | undefined {
  if (data instanceof Map) return data as Map<string, unknown>;
  return typeof data === 'object' && data !== null && !Array.isArray(data)
    ? new Map(Object.entries(data))
    : undefined;
}

/** Plain data as JSON, its maps included. */
export function jsonOfData(data: unknown): string {
  return JSON.stringify(data, (_, value: unknown) =>
    value instanceof Map ? Object.fromEntries<unknown>(value) : value,
  );
}

/** As Python prints it, so that the prompt is the same in an application that uses Jinja. */
export function textOf(value: Value): string {
  if (typeof value === 'function')
    throw new ValueError('This has fields, and cannot be shown whole. Name one.');
  if (Array.isArray(value)) return `[${value.map(listItemText).join(', ')}]`;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : String(value ?? '');
}

function listItemText(value: Value): string {
  if (typeof value !== 'string') return textOf(value);
  const escaped = value.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
  return value.includes("'") && !value.includes('"') ? `"${escaped}"` : `'${escaped.replaceAll("'", "\\'")}'`;
}

export function isTrue(value: Value): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** For a condition. Cells are text in every format, so this is where `false` and `0` get their meaning. */
export function holds(value: Value): boolean {
  return typeof value === 'string' ? !/^(?:|false|-?0(?:[.,]0+)?)$/i.test(value.trim()) : isTrue(value);
}

export function wholeNumberOf(value: Value): number {
  if (typeof value === 'number' && Number.isInteger(value)) return value;
  throw new ValueError('This needs a whole number, without quotes.');
}

export function itemsOf(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (value === undefined) return [];
  throw new ValueError('This is not a list.');
}
