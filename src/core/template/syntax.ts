import type { DiagnosticDetail } from '../diagnostics';
import type { Span } from '../source';

export type Role = 'system' | 'developer' | 'user' | 'assistant';

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

export const methods = ['items', 'keys', 'values'] as const;
export type Method = (typeof methods)[number];

export type Expression = Span &
  (
    | { kind: 'literal'; value: string | number | boolean | null }
    | { kind: 'list'; items: Expression[] }
    | { kind: 'map'; entries: [key: string, value: Expression][] }
    | { kind: 'name'; name: string }
    | { kind: 'member'; of: Expression; key: Expression }
    | { kind: 'slice'; of: Expression; bounds: (Expression | undefined)[] }
    | { kind: 'method'; of: Expression; name: Method }
    /** The arguments are in the order of the filter's parameters. */
    | { kind: 'filter'; of: Expression; name: string; arguments: (Expression | undefined)[] }
    | { kind: 'not'; of: Expression }
    | { kind: 'binary'; operator: Comparison | 'and' | 'or'; left: Expression; right: Expression }
  );

export type TemplateNode =
  | ({ kind: 'text'; text: string } & Span)
  /** Starts a message, with none of the names that were set before it. A template that has these has no role lines. */
  | { kind: 'message'; role: Role }
  | { kind: 'output'; value: Expression }
  | { kind: 'if'; branches: { test?: Expression; body: TemplateNode[] }[] }
  | { kind: 'set'; variable: string; value: Expression }
  /** Several variables take the parts of each item. */
  | { kind: 'for'; variables: string[]; items: Expression; body: TemplateNode[] };

export class TemplateError extends Error {
  constructor(
    readonly span: Span,
    message: string,
    readonly detail?: DiagnosticDetail,
  ) {
    super(message);
  }
}

/** For blocks and for brackets. It keeps recursion far from the end of the stack. */
export const deepestNesting = 50;
