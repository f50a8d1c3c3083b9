import type { Diagnostic, DiagnosticDetail } from '../diagnostics';
import { quote } from '../names';
import type { Span } from '../source';
import { loopFields } from './render';
import { Scope } from './scope';
import { anyOf, hasFields, isUsable, scalar, shapeOf, unknown, type Shape, type Unusable } from './shapes';
import type { Expression, TemplateNode } from './syntax';

export interface Problem extends Omit<Diagnostic, 'place'> {
  span: Span;
}

const mostProblems = 100;

type Names = Scope<Shape | Unusable>;

/** Looks up every name and field that any row could reach, in branches taken or not. */
export function checkTemplate(
  nodes: TemplateNode[],
  variables: (name: string) => Shape | Unusable,
): Problem[] {
  const problems: Problem[] = [];
  const report = (
    span: Span,
    message: string,
    severity: Problem['severity'] = 'error',
    detail?: DiagnosticDetail,
  ) => {
    problems.push({ severity, span, message, detail });
    return unknown;
  };

  const infer = (expression: Expression, scope: Names, hasDefault = false): Shape => {
    const usable = (found: Shape | Unusable, span: Span) =>
      'message' in found
        ? report(
            span,
            found.message,
            hasDefault && found.kind === 'missing' && !found.isNearMiss ? 'warning' : 'error',
            found.detail,
          )
        : found;
    switch (expression.kind) {
      case 'literal':
        return scalar;
      case 'name':
        return usable(scope.get(expression.name), expression);
      case 'member': {
        const { key } = expression;
        const of = infer(expression.of, scope);
        plain(key, scope);
        const name = key.kind === 'literal' && typeof key.value === 'string' ? key.value : undefined;
        if (of.kind === 'unknown') return unknown;
        if (of.kind === 'fields') {
          if (key.kind === 'literal' && typeof key.value === 'number')
            return usable(of.field(String(key.value)), key);
          return name === undefined
            ? report(key, 'Write the name itself, in quotes.')
            : usable(of.field(name), key);
        }
        if (name !== undefined) return report(key, `Only a row or a map has fields such as ${quote(name)}.`);
        return of.kind === 'list' ? of.item : scalar;
      }
      case 'slice': {
        for (const bound of expression.bounds) if (bound) plain(bound, scope);
        const of = infer(expression.of, scope);
        return of.kind === 'fields' ? report(expression, 'Only a text or a list can be sliced.') : of;
      }
      case 'method': {
        const of = infer(expression.of, scope);
        if (of.kind === 'unknown') return { kind: 'list', item: unknown };
        if (of.kind !== 'fields') return report(expression, `Only a row or a map has ${expression.name}().`);
        if (expression.name === 'keys') return { kind: 'list', item: anyOf(of.names().map(() => scalar)) };
        const value = anyOf(of.names().map((name) => usable(of.field(name), expression)));
        return { kind: 'list', item: expression.name === 'values' ? value : { kind: 'list', item: value } };
      }
      case 'map':
        for (const [, value] of expression.entries)
          if (value.kind === 'map') infer(value, scope);
          else plain(value, scope);
        return unknown;
      case 'filter': {
        for (const argument of expression.arguments) if (argument) plain(argument, scope);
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
        return hasFields(left) || hasFields(right) ? anyOf([left, right]) : unknown;
      }
    }
  };

  const plain = (expression: Expression, scope: Names) => {
    if (hasFields(infer(expression, scope)))
      report(expression, 'This has fields, and cannot be used whole. Name one.');
  };

  const checkAll = (body: TemplateNode[], scope: Names) => {
    for (const node of body) {
      if (problems.length >= mostProblems) return;
      if (node.kind === 'output') {
        plain(node.value, scope);
      } else if (node.kind === 'message') {
        scope.own.clear();
      } else if (node.kind === 'set') {
        scope.own.set(node.variable, infer(node.value, scope));
      } else if (node.kind === 'if') {
        checkBranches(node.branches, scope);
      } else if (node.kind === 'for') {
        const items = infer(node.items, scope);
        if (items.kind === 'scalar' || items.kind === 'fields')
          report(
            node.items,
            `"for" needs a list.${items.kind === 'fields' ? ' For a row or a map, add .items().' : ''}`,
          );
        const item = items.kind === 'list' ? items.item : unknown;
        const part = item.kind === 'list' ? item.item : unknown;
        const isPairs = node.items.kind === 'method' && node.items.name === 'items';
        const inner = scope.inner();
        inner.own.set('loop', shapeOf(loopFields(0, 1)));
        node.variables.forEach((name, i, { length }) =>
          inner.own.set(name, length === 1 ? item : isPairs && i === 0 ? scalar : part),
        );
        checkAll(node.body, inner);
      }
    }
  };

  /** After the branches, a name that some set may have any of their values, or the one that it had before. */
  const checkBranches = (branches: { test?: Expression; body: TemplateNode[] }[], scope: Names) => {
    const ends = branches.map(({ test, body }) => {
      if (test) infer(test, scope);
      const inner = scope.inner();
      checkAll(body, inner);
      return inner;
    });
    const all = branches.at(-1)!.test ? [...ends, scope] : ends;
    for (const name of new Set(ends.flatMap(({ own }) => [...own.keys()]))) {
      const found = all.map((end) => end.get(name));
      scope.own.set(name, found.find(({ kind }) => kind === 'forbidden') ?? anyOf(found.filter(isUsable)));
    }
  };

  checkAll(nodes, new Scope(variables));
  return problems;
}
