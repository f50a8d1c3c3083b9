import type { Span } from '../source';

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export type Expression = Span &
  (
    | { kind: 'literal'; value: string | number | boolean | null }
    | { kind: 'list'; items: Expression[] }
    | { kind: 'name'; name: string }
    | { kind: 'member'; of: Expression; key: Expression }
    | { kind: 'filter'; of: Expression; name: string; arguments: Expression[] }
    | { kind: 'not'; of: Expression }
    | { kind: 'binary'; operator: Comparison | 'and' | 'or'; left: Expression; right: Expression }
  );

export type TemplateNode =
  | ({ kind: 'text'; text: string } & Span)
  | { kind: 'output'; value: Expression }
  | { kind: 'if'; branches: { test?: Expression; body: TemplateNode[] }[] }
  | { kind: 'for'; variable: string; items: Expression; body: TemplateNode[] };

export class TemplateError extends Error {
  constructor(
    readonly span: Span,
    message: string,
  ) {
    super(message);
  }
}

/** For blocks and for brackets. It keeps recursion far from the end of the stack. */
export const deepestNesting = 50;
