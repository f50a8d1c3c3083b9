import type { Span } from '../source';
import { filters } from './filters';
import { TemplateError, type Comparison, type Expression, type TemplateNode } from './syntax';
import {
  isTrue,
  itemsOf,
  longestPrompt,
  textOf,
  tooLong,
  ValueError,
  valueOf,
  type Fields,
  type Value,
} from './values';

/** Rendered text keeps its origin, since only the template's own text can hold a role line. */
export interface Piece {
  text: string;
  origin: 'template' | 'value';
  /** Of the text or the expression that gave it. */
  span?: Span;
}

const mostIterations = 100_000;
const mostOwnCharacters = 1_000_000;
const mostParts = 200_000;
const mostMilliseconds = 2000;

export function loopFields(index: number, length: number) {
  return {
    index: index + 1,
    index0: index,
    revindex: length - index,
    revindex0: length - index - 1,
    first: index === 0,
    last: index === length - 1,
    length,
  };
}

export function render(nodes: TemplateNode[], variables: Fields): Piece[] {
  const pieces: Piece[] = [];
  const used = { characters: 0, ownCharacters: 0, parts: 0, iterations: 0 };
  const checkTime = timeLimit();
  const emit = (text: string, origin: Piece['origin'], span: Span) => {
    used.characters += text.length;
    used.ownCharacters += origin === 'template' ? text.length : 0;
    used.parts += origin === 'template' ? text.split('\n').length : 1;
    if (used.characters > longestPrompt) throw new TemplateError(span, tooLong().message);
    if (used.ownCharacters > mostOwnCharacters || used.parts > mostParts)
      throw new TemplateError(
        span,
        'The template repeats itself into over a million characters, or 200,000 lines and values, for one row. Shorten its loops.',
      );
    pieces.push({ text, origin, span });
  };
  const valueFor = (expression: Expression, scope: Fields) => evaluate(expression, scope, checkTime);

  const renderAll = (body: TemplateNode[], scope: Fields) => {
    for (const node of body) {
      if (node.kind === 'text') {
        emit(node.text, 'template', node);
      } else if (node.kind === 'output') {
        at(node.value, () => {
          emit(textOf(valueFor(node.value, scope)), 'value', node.value);
        });
      } else if (node.kind === 'if') {
        renderAll(
          node.branches.find(({ test }) => !test || isTrue(valueFor(test, scope)))?.body ?? [],
          scope,
        );
      } else {
        at(node.items, () => {
          itemsOf(valueFor(node.items, scope)).forEach((item, index, { length }) => {
            if (++used.iterations > mostIterations)
              throw new ValueError('Loops run over 100,000 times for one row. Shorten them.');
            renderAll(node.body, (name) =>
              name === node.variable
                ? item
                : name === 'loop'
                  ? valueOf(loopFields(index, length))
                  : scope(name),
            );
          });
        });
      }
    }
  };
  renderAll(nodes, variables);
  return pieces;
}

function at<T>(expression: Expression, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ValueError ? new TemplateError(expression, error.message) : error;
  }
}

/** A single step counts for little, so that a machine that sleeps in the middle of one is not blamed on the template. */
function timeLimit(): () => void {
  let [last, spent] = [performance.now(), 0];
  return () => {
    const now = performance.now();
    spent += Math.min(now - last, mostMilliseconds / 10);
    last = now;
    if (spent > mostMilliseconds)
      throw new ValueError('The template takes over 2 s for one row. Shorten its loops, or the row.');
  };
}

function evaluate(expression: Expression, scope: Fields, checkTime: () => void): Value {
  const valueFor = (inner: Expression) => evaluate(inner, scope, checkTime);
  return at(expression, () => {
    checkTime();
    switch (expression.kind) {
      case 'literal':
        return expression.value;
      case 'list':
        return expression.items.map(valueFor);
      case 'name':
        return scope(expression.name);
      case 'member':
        return member(valueFor(expression.of), valueFor(expression.key));
      case 'filter':
        return filters
          .get(expression.name)!
          .apply(valueFor(expression.of), ...expression.arguments.map(valueFor));
      case 'not':
        return !isTrue(valueFor(expression.of));
      case 'binary': {
        const left = valueFor(expression.left);
        if (expression.operator === 'and') return isTrue(left) ? valueFor(expression.right) : left;
        if (expression.operator === 'or') return isTrue(left) ? left : valueFor(expression.right);
        return compare(expression.operator, left, valueFor(expression.right));
      }
    }
  });
}

function member(of: Value, key: Value): Value {
  if (typeof of === 'function') return of(textOf(key));
  if (typeof key !== 'number') return undefined;
  return typeof of === 'string' ? [...of].at(key) : itemsOf(of).at(key);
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
