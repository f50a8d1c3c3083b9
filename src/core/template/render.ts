import type { Span } from '../source';
import { at, evaluate } from './evaluate';
import { Scope } from './scope';
import { TemplateError, type Expression, type Role, type TemplateNode } from './syntax';
import {
  holds,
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
  /** A value that owes nothing to the dataset, and so may name a role. */
  isOwn?: boolean;
  /** It has no text, and starts a message of this role. */
  starts?: Role;
}

/** `isOwn` if it comes from the prompt file alone. */
interface Traced {
  value: Value;
  isOwn: boolean;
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

/** `ownNames` are the variables whose values are written in the prompt file. */
export function render(nodes: TemplateNode[], variables: Fields, ownNames: readonly string[] = []): Piece[] {
  const pieces: Piece[] = [];
  const used = { characters: 0, ownCharacters: 0, parts: 0, iterations: 0 };
  const checkTime = timeLimit();
  const emit = (text: string, origin: Piece['origin'], span: Span, isOwn?: boolean) => {
    used.characters += text.length;
    used.ownCharacters += origin === 'template' ? text.length : 0;
    used.parts += origin === 'template' ? text.split('\n').length : 1;
    if (used.characters > longestPrompt) throw new TemplateError(span, tooLong().message);
    if (used.ownCharacters > mostOwnCharacters || used.parts > mostParts)
      throw new TemplateError(
        span,
        'The template repeats itself into over a million characters, or 200,000 lines and values, for one row. Shorten its loops.',
      );
    pieces.push({ text, origin, span, isOwn });
  };
  const trace = (expression: Expression, scope: Scope<Traced>, truth = holds): Traced => {
    let isOwn = true;
    const valueOfName = (name: string) => {
      const found = scope.get(name);
      isOwn &&= found.isOwn;
      return found.value;
    };
    const value = evaluate(expression, { valueOfName, isTrue: truth, checkTime });
    return { value, isOwn };
  };

  const renderLoop = (node: TemplateNode & { kind: 'for' }, scope: Scope<Traced>) => {
    const { value, isOwn } = trace(node.items, scope);
    itemsOf(value).forEach((item, index, { length }) => {
      if (++used.iterations > mostIterations)
        throw new ValueError('Loops run over 100,000 times for one row. Shorten them.');
      const parts = node.variables.length === 1 ? [item] : item;
      if (!Array.isArray(parts) || parts.length !== node.variables.length)
        throw new ValueError(
          `Each item must have ${node.variables.length} parts, one for each name. For a map, add .items().`,
        );
      const inner = scope.inner();
      inner.own.set('loop', { value: valueOf(loopFields(index, length)), isOwn });
      node.variables.forEach((name, i) => inner.own.set(name, { value: parts[i], isOwn }));
      renderAll(node.body, inner);
    });
  };

  const renderAll = (body: TemplateNode[], scope: Scope<Traced>) => {
    for (const node of body) {
      if (node.kind === 'text') {
        emit(node.text, 'template', node);
      } else if (node.kind === 'message') {
        scope.own.clear();
        pieces.push({ text: '', origin: 'template', starts: node.role });
      } else if (node.kind === 'output') {
        // Shown, `{{ count or "none" }}` is the cell unless that is empty.
        const { value, isOwn } = trace(node.value, scope, isTrue);
        emit(
          at(node.value, () => textOf(value)),
          'value',
          node.value,
          isOwn,
        );
      } else if (node.kind === 'set') {
        scope.own.set(node.variable, trace(node.value, scope));
      } else if (node.kind === 'if') {
        renderAll(
          node.branches.find(({ test }) => !test || holds(trace(test, scope).value))?.body ?? [],
          scope,
        );
      } else {
        at(node.items, () => renderLoop(node, scope));
      }
    }
  };
  renderAll(nodes, new Scope((name) => ({ value: variables(name), isOwn: ownNames.includes(name) })));
  return pieces;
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
