import type { Diagnostic, Slip } from '../diagnostics';
import { quote, suggest } from '../names';
import type { Span } from '../source';
import { loopFields } from './render';
import type { Expression, TemplateNode } from './syntax';

/** What is known of a value before any row is rendered. */
export type Shape =
  | { kind: 'unknown' }
  | { kind: 'scalar' }
  | { kind: 'list'; item: Shape }
  | { kind: 'fields'; field(name: string): Shape | Unusable };

/** A name that cannot be used. One that is merely missing may still have a `default`. */
export interface Unusable {
  kind: 'missing' | 'forbidden';
  message: string;
  slip?: Slip;
}

export interface Problem extends Omit<Diagnostic, 'place'> {
  span: Span;
}

export const scalar: Shape = { kind: 'scalar' };
const unknown: Shape = { kind: 'unknown' };

export function shapeOf(data: unknown): Shape {
  if (Array.isArray(data)) {
    const isRecords = data.length > 0 && data.every((item) => shapeOf(item).kind === 'fields');
    return { kind: 'list', item: isRecords ? shapeOf(Object.assign({}, ...(data as object[]))) : unknown };
  }
  if (typeof data !== 'object' || data === null) return scalar;
  const entries = new Map(Object.entries(data));
  return {
    kind: 'fields',
    field: (name) =>
      entries.has(name)
        ? shapeOf(entries.get(name))
        : {
            kind: 'missing',
            message: `Unknown field ${quote(name)}. ${suggest(name, [...entries.keys()], 'fields')}`,
          },
  };
}

const mostProblems = 100;

type Scope = (name: string) => Shape | Unusable;

/** Looks up every name and field that any row could reach, in branches taken or not. */
export function checkTemplate(nodes: TemplateNode[], variables: Scope): Problem[] {
  const problems: Problem[] = [];
  const report = (span: Span, message: string, severity: Problem['severity'] = 'error', slip?: Slip) => {
    problems.push({ severity, span, message, slip });
    return unknown;
  };

  const infer = (expression: Expression, scope: Scope, hasDefault = false): Shape => {
    const usable = (found: Shape | Unusable, span: Span) =>
      'message' in found
        ? report(
            span,
            found.message,
            hasDefault && found.kind === 'missing' ? 'warning' : 'error',
            found.slip,
          )
        : found;
    switch (expression.kind) {
      case 'literal':
        return scalar;
      case 'name':
        return usable(scope(expression.name), expression);
      case 'member': {
        const { key } = expression;
        const of = infer(expression.of, scope);
        plain(key, scope);
        const name = key.kind === 'literal' && typeof key.value === 'string' ? key.value : undefined;
        if (of.kind === 'unknown') return unknown;
        if (of.kind === 'fields') {
          return name === undefined
            ? report(key, 'Write the name itself, in quotes.')
            : usable(of.field(name), key);
        }
        if (name !== undefined) return report(key, `Only a row or a map has fields such as ${quote(name)}.`);
        return of.kind === 'list' ? of.item : scalar;
      }
      case 'filter': {
        for (const argument of expression.arguments) plain(argument, scope);
        if (expression.name === 'default') return infer(expression.of, scope, true);
        if (expression.name === 'length') infer(expression.of, scope);
        else plain(expression.of, scope);
        return scalar;
      }
      case 'list':
        for (const item of expression.items) plain(item, scope);
        return { kind: 'list', item: unknown };
      case 'not':
        infer(expression.of, scope);
        return scalar;
      case 'binary': {
        const [left, right] = [infer(expression.left, scope), infer(expression.right, scope)];
        if (expression.operator !== 'and' && expression.operator !== 'or') return scalar;
        // Either side may be the result, so a row on one side must not slip past the checks on its fields.
        return [left, right].find(hasFields) ?? unknown;
      }
    }
  };

  const plain = (expression: Expression, scope: Scope) => {
    if (hasFields(infer(expression, scope)))
      report(expression, 'This has fields, and cannot be used whole. Name one.');
  };

  const checkAll = (body: TemplateNode[], scope: Scope) => {
    for (const node of body) {
      if (problems.length >= mostProblems) return;
      if (node.kind === 'output') {
        plain(node.value, scope);
      } else if (node.kind === 'if') {
        for (const branch of node.branches) {
          if (branch.test) infer(branch.test, scope);
          checkAll(branch.body, scope);
        }
      } else if (node.kind === 'for') {
        const items = infer(node.items, scope);
        if (items.kind === 'scalar' || items.kind === 'fields') report(node.items, '"for" needs a list.');
        const item = items.kind === 'list' ? items.item : unknown;
        checkAll(node.body, (name) =>
          name === node.variable ? item : name === 'loop' ? shapeOf(loopFields(0, 1)) : scope(name),
        );
      }
    }
  };
  checkAll(nodes, variables);
  return problems;
}

function hasFields(shape: Shape): boolean {
  return shape.kind === 'fields' || (shape.kind === 'list' && hasFields(shape.item));
}
