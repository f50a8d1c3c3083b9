/** Looks a field up by name. Templates reach no property of a JavaScript object. */
export type Fields = (name: string) => Value;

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
  if (typeof data !== 'object' || data === null) return data as Value;
  const entries = new Map(Object.entries(data));
  return (name) => valueOf(entries.get(name));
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

export function itemsOf(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (value === undefined) return [];
  throw new ValueError('This is not a list.');
}
