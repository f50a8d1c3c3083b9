import { inputError } from '../core/diagnostics';
import { quote, unknownName } from '../core/names';

// A figure's path in a run's JSON, as in labels.spam.recall. A label's own name may have dots.

/** These are null until a run has ended, so what they hold cannot be checked before. */
const filledLate = ['calibration', 'learning'];

/** A list's items go by their number, and also by their `name` or `change`. */
function partsOf(value: unknown): Map<string, unknown> {
  if (typeof value !== 'object' || value === null) return new Map();
  if (!Array.isArray(value)) return new Map(Object.entries(value));
  const nameOf = (item: unknown) => partsOf(item).get('name') ?? partsOf(item).get('change');
  const named = value.flatMap((item: unknown) =>
    typeof nameOf(item) === 'string' ? [[nameOf(item) as string, item] as const] : [],
  );
  return new Map([...named, ...Object.entries<unknown>(value)]);
}

const holdsFigure = (value: unknown): boolean =>
  value === null || typeof value === 'number' || [...partsOf(value).values()].some(holdsFigure);

/** Null for a figure that is undefined in this run. Throws if the run can have no such figure. `flag` is for the message. */
export function figureAt(json: object, path: string, flag: string): number | null {
  let [value, rest, passed]: [unknown, string, string[]] = [json, path, []];
  while (rest !== '') {
    if (value === null && (filledLate.includes(passed[0]!) || /interval$/i.test(passed.at(-1)!))) return null;
    const parts = partsOf(value);
    const [key] = [...parts.keys()]
      .filter((one) => `${rest}.`.startsWith(`${one}.`))
      .sort((a, b) => b.length - a.length);
    if (key === undefined) {
      const isNumbered = (name: string) => Array.isArray(value) && typeof value[Number(name)] === 'object';
      const known = [...parts].flatMap(([name, inner]) =>
        holdsFigure(inner) && !isNumbered(name) ? name : [],
      );
      const fault = `${flag} knows no figure ${quote(path)}.`;
      if (known.length === 0)
        throw inputError(undefined, `${fault} This run has nothing under ${passed.join('.')}.`);
      throw inputError(
        undefined,
        ...unknownName(
          fault,
          rest.split('.')[0]!,
          known,
          passed.length ? `parts of ${passed.join('.')}` : 'figures',
        ),
      );
    }
    [value, rest, passed] = [parts.get(key), rest.slice(key.length + 1), [...passed, key]];
  }
  if (value === null || typeof value === 'number') return value;
  const [inner] = [...partsOf(value)].find(([, one]) => holdsFigure(one)) ?? [];
  throw inputError(
    undefined,
    `${flag} needs a number, and ${quote(path)} is not one.${inner === undefined ? '' : ` Name a part of it, as in ${path}.${inner}.`}`,
  );
}
