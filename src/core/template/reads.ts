import type { Span } from '../source';
import { Scope } from './scope';
import type { Expression, TemplateNode } from './syntax';

export interface Loop {
  variable: string;
  /** The outer names that its items come from. */
  sources: string[];
}

/** A use of a name. Its span takes in the fields after the name, as in `row.meta["lang"]`. */
export interface Read extends Span {
  name: string;
  fields: string[];
  /** The template gives the name itself, with `set` or `for`. */
  isLocal: boolean;
  /** The outer names that its value comes from. */
  sources: string[];
  /** The kind of tag that it is in. */
  tag: Exclude<TemplateNode['kind'], 'text' | 'message'>;
  /** The loops around it, the outermost first. */
  loops: Loop[];
}

/** Every use of a name, in the order written. */
export function readsIn(template: TemplateNode[]): Read[] {
  const reads: Read[] = [];
  const visit = (nodes: TemplateNode[], scope: Scope<string[] | undefined>, loops: Loop[]) => {
    for (const node of nodes) {
      if (node.kind === 'message') scope.own.clear();
      if (node.kind === 'text' || node.kind === 'message') continue;
      const note = (expression: Expression) => {
        const found = namesIn(expression).map((use): Read => {
          const local = scope.get(use.name);
          return {
            ...use,
            isLocal: local !== undefined,
            sources: local ?? [use.name],
            tag: node.kind,
            loops,
          };
        });
        reads.push(...found);
        return [...new Set(found.flatMap(({ sources }) => sources))];
      };
      if (node.kind === 'output') note(node.value);
      else if (node.kind === 'set') scope.own.set(node.variable, note(node.value));
      else if (node.kind === 'if')
        for (const { test, body } of node.branches) {
          if (test) note(test);
          visit(body, scope, loops);
        }
      else {
        const [sources, inner] = [note(node.items), scope.inner()];
        for (const name of ['loop', ...node.variables]) inner.own.set(name, sources);
        visit(node.body, inner, [...loops, { variable: node.variables[0]!, sources }]);
      }
    }
  };
  visit(template, new Scope(() => undefined), []);
  return reads;
}

type Use = Pick<Read, 'name' | 'fields' | 'start' | 'end'>;

function useOf(expression: Expression): Use | undefined {
  const { start, end } = expression;
  if (expression.kind === 'name') return { name: expression.name, fields: [], start, end };
  if (expression.kind !== 'member') return undefined;
  const { key } = expression;
  if (key.kind !== 'literal' || typeof key.value !== 'string') return undefined;
  const of = useOf(expression.of);
  return of && { ...of, fields: [...of.fields, key.value], end };
}

function namesIn(expression: Expression | undefined): Use[] {
  if (!expression) return [];
  const use = useOf(expression);
  return use ? [use] : partsOf(expression).flatMap(namesIn);
}

function partsOf(expression: Expression): (Expression | undefined)[] {
  switch (expression.kind) {
    case 'literal':
    case 'name':
      return [];
    case 'list':
      return expression.items;
    case 'map':
      return expression.entries.map(([, value]) => value);
    case 'member':
      return [expression.of, expression.key];
    case 'slice':
      return [expression.of, ...expression.bounds];
    case 'filter':
      return [expression.of, ...expression.arguments];
    case 'method':
    case 'not':
      return [expression.of];
    case 'binary':
      return [expression.left, expression.right];
  }
}

/** The template's own text, outside its tags, in the order written. */
export function textsIn(template: TemplateNode[]): (Span & { text: string })[] {
  return template.flatMap((node) => {
    if (node.kind === 'if') return node.branches.flatMap(({ body }) => textsIn(body));
    return node.kind === 'for' ? textsIn(node.body) : node.kind === 'text' ? [node] : [];
  });
}
