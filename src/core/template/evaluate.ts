import { range } from 'd3-array';
import { filters } from './filters';
import { deepestNesting, TemplateError, type Comparison, type Expression, type Method } from './syntax';
import {
  holds,
  itemsOf,
  longestPrompt,
  textOf,
  tooLong,
  ValueError,
  wholeNumberOf,
  type Value,
} from './values';

export interface Context {
  valueOfName(name: string): Value;
  /** How `and` and `or` choose between their sides. */
  isTrue(value: Value): boolean;
  /** Called at each step, and throws when there have been too many. */
  checkTime(): void;
}

/** Gives a value's error the place of this expression, unless it has one already. */
export function at<T>(expression: Expression, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ValueError ? new TemplateError(expression, error.message) : error;
  }
}

export function evaluate(expression: Expression, context: Context): Value {
  const valueFor = (inner: Expression | undefined) => inner && evaluate(inner, context);
  return at(expression, () => {
    context.checkTime();
    switch (expression.kind) {
      case 'literal':
        return expression.value;
      case 'list':
        return bounded(expression.items.map(valueFor));
      case 'map': {
        const entries = new Map(expression.entries.map(([key, value]) => [key, valueFor(value)]));
        return Object.assign((name: string) => entries.get(name), { names: () => [...entries.keys()] });
      }
      case 'name':
        return context.valueOfName(expression.name);
      case 'member':
        return member(valueFor(expression.of), valueFor(expression.key));
      case 'slice':
        return slice(valueFor(expression.of), expression.bounds.map(valueFor));
      case 'method':
        return call(valueFor(expression.of), expression.name);
      case 'filter':
        return filters
          .get(expression.name)!
          .apply(valueFor(expression.of), ...expression.arguments.map(valueFor));
      case 'not':
        return !holds(evaluate(expression.of, { ...context, isTrue: holds }));
      case 'binary': {
        const left = valueFor(expression.left);
        if (expression.operator === 'and') return holds(left) ? valueFor(expression.right) : left;
        if (expression.operator === 'or') return context.isTrue(left) ? left : valueFor(expression.right);
        return compare(expression.operator, left, valueFor(expression.right));
      }
    }
  });
}

const extents = new WeakMap<Value[], { size: number; depth: number }>();

/** With `set`, a list can hold the last one twice, and so double at every tag. */
function bounded(items: Value[]): Value[] {
  const extentOf = (value: Value): { size: number; depth: number } => {
    if (!Array.isArray(value)) return { size: typeof value === 'string' ? value.length + 4 : 4, depth: 0 };
    const known = extents.get(value);
    if (known) return known;
    const own = value
      .map(extentOf)
      .reduce((all, one) => ({ size: all.size + one.size, depth: Math.max(all.depth, one.depth + 1) }), {
        size: 4,
        depth: 1,
      });
    extents.set(value, own);
    return own;
  };
  const { size, depth } = extentOf(items);
  if (depth > 2 * deepestNesting) throw new ValueError('This list is nested too deeply.');
  if (size > longestPrompt) throw tooLong();
  return items;
}

function member(of: Value, key: Value): Value {
  if (typeof of === 'function') return of(textOf(key));
  if (typeof key !== 'number') return undefined;
  return typeof of === 'string' ? [...of].at(key) : itemsOf(of).at(key);
}

/** As Python's, over a list's items or a text's characters. */
function slice(of: Value, bounds: Value[]): Value {
  const [start, end, step = 1] = bounds.map((bound) =>
    bound === undefined || bound === null ? undefined : wholeNumberOf(bound),
  );
  if (step === 0) throw new ValueError("A slice's step cannot be 0.");
  const items = typeof of === 'string' ? [...of] : itemsOf(of);
  const [least, most] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const placeOf = (bound: number | undefined, open: number) =>
    bound === undefined ? open : Math.min(most, Math.max(least, bound < 0 ? bound + items.length : bound));
  const kept = range(
    placeOf(start, step > 0 ? least : most),
    placeOf(end, step > 0 ? most : least),
    step,
  ).map((i) => items[i]);
  return typeof of === 'string' ? (kept as string[]).join('') : kept;
}

function call(of: Value, method: Method): Value {
  if (typeof of !== 'function' || !of.names) throw new ValueError(`Only a row or a map has ${method}().`);
  return of.names().map((name) => ({ keys: name, values: of(name), items: [name, of(name)] })[method]);
}

function compare(operator: Comparison, left: Value, right: Value): boolean {
  if (operator === 'not in') return !compare('in', left, right);
  if (operator === 'in') {
    if (typeof right === 'string') return right.includes(textOf(left));
    return itemsOf(right).some((item) => compare('==', left, item));
  }
  // Jinja would call these unequal for every row, and the branch would silently never be taken.
  if (typeof left !== typeof right && [left, right].some((value) => typeof value === 'string')) {
    if ([left, right].some((value) => typeof value === 'number' || typeof value === 'boolean')) {
      throw new ValueError(
        'This compares text with a number or truth value. Cells are text, so quote the other side.',
      );
    }
  }
  if (operator === '==' || operator === '!=') {
    const areEqual =
      Array.isArray(left) && Array.isArray(right) ? textOf(left) === textOf(right) : left === right;
    return areEqual === (operator === '==');
  }
  if (typeof left !== typeof right || (typeof left !== 'number' && typeof left !== 'string')) {
    throw new ValueError(`"${operator}" needs two numbers or two texts.`);
  }
  const other = right as typeof left;
  return { '<': left < other, '<=': left <= other, '>': left > other, '>=': left >= other }[operator];
}
