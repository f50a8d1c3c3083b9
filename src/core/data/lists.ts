/** A value, a list within the list, or null for a missing value. */
export type ListItem = string | null | ListItem[];

const quoted = `"[^"\\\\]*(?:\\\\.[^"\\\\]*)*"|'[^'\\\\]*(?:\\\\.[^'\\\\]*)*'`;
const item = new RegExp(
  `${quoted}|\\[(?:${quoted}|[^\\]"'])*\\]|(?:[-+]?[\\d.]+(?:e[-+]?\\d+)?|True|False|nan)(?![^\\s,])|[^\\s,](?:[^,]*[^\\s,])?`,
  'g',
);

// Each captures what stands between its brackets.
const forms = [
  /^\[([^]*)\]$/,
  // Round brackets make a list only around quoted texts or several numbers, since "(none)" may be a label.
  /^[({]((["'])[^:]*\2),?[)}]$/,
  /^\(((?:(?:[-+]?[\d.]+|True|False), *)+(?:[-+]?[\d.]+|True|False)?)\)$/,
  // R's vector, with values or without.
  /^c\(((?:["\d-]|NA|TRUE|FALSE)[^]*)\)$/,
  /^(?:character|integer|numeric)\(0\)()$/,
  // Postgres' array. With a colon, it may be an object.
  /^\{([^:{}]*)\}$/,
  // Label Studio's choices are all one rater's, and so a list within the list.
  /^\{\s*["']choices["']\s*:\s*(\[[^{}]*\])\s*\}$/,
];

/** The items of a cell that is a list, as JSON, Python, NumPy, R or Postgres prints one. Undefined for any other cell. */
export function listIn(cell: string): ListItem[] | undefined {
  const trimmed = cell.trim();
  const inside = forms
    .reduce<string | undefined>((found, form) => found ?? form.exec(trimmed)?.[1], undefined)
    ?.replace(/np\.\w+\(([^()]*)\)/g, '$1')
    .replace(/\b(?:array|list)\((\[[^[\]]*\])[^()]*\)/g, '$1');
  return inside?.match(item)?.map(itemOf) ?? (inside === undefined ? undefined : []);
}

function itemOf(written: string): ListItem {
  if (/^(["']).*\1$/s.test(written)) return unescaped(written.slice(1, -1));
  if (/^(null|None|nan)$/i.test(written)) return null;
  return (!/^(\[\[|c\()/.test(written) && listIn(written)) || written;
}

/** Every value of a list, and of the lists within it. */
export function valuesIn(items: ListItem[]): string[] {
  return items.flatMap((one) => (Array.isArray(one) ? valuesIn(one) : (one ?? [])));
}

const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** The text between the quotes of a JSON or Python string. */
export function unescaped(written: string): string {
  return written.replace(/\\(u[\da-fA-F]{4}|.)/g, (_, escaped: string) =>
    escaped.length > 1 ? String.fromCharCode(parseInt(escaped.slice(1), 16)) : (escapes[escaped] ?? escaped),
  );
}
