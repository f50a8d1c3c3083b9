import { normalizeLineEnds, type Span } from '../../source';
import { parseFormatString } from '../../template/formatString';
import type { Role } from '../../template/messages';
import { parseTemplate } from '../../template/parse';
import { TemplateError, type TemplateNode } from '../../template/syntax';

export type Syntax = 'jinja' | 'format';

/** One string of an application's file, which the application fills in by itself. Plain data. */
export interface Passage {
  /** It starts a message of this role. Otherwise it continues one or, as the only passage, has role lines. */
  role?: Role;
  text: string;
  /** A `literal` one is sent as it is. */
  syntax: Syntax | 'literal';
}

export interface PlacedPassage extends Passage {
  /** Where a stretch of the text is written in the file. */
  locate: (span: Span) => Span;
}

/** The template, with its spans in the file. On a syntax error, `nodes` is what came before it. */
export function parsePassages(passages: PlacedPassage[]): { nodes: TemplateNode[]; error?: TemplateError } {
  const nodes: TemplateNode[] = [];
  for (const passage of passages) {
    const { role, locate } = passage;
    const { nodes: own, error } = parsePassage(passage);
    if (role) nodes.push({ kind: 'message', role });
    for (const node of own) nodes.push(adapted(node, passage));
    if (error) return { nodes, error: new TemplateError(locate(error.span), error.message, error.detail) };
  }
  return { nodes };
}

export function parsePassage({ text, syntax }: Passage): { nodes: TemplateNode[]; error?: TemplateError } {
  if (syntax === 'literal') return { nodes: [{ kind: 'text', text, start: 0, end: text.length }] };
  return syntax === 'format' ? parseFormatString(text) : parseTemplate(withoutLastLineEnd(text));
}

/** As Jinja reads a template. `str.format` keeps it. */
export function withoutLastLineEnd(text: string): string {
  return text.replace(/(?:\r\n|\r|\n)$/, '');
}

/** A node, and all inside it, with the file's spans. Jinja also makes every line end "\n", escaped ones included. */
function adapted<T>(part: T, passage: PlacedPassage): T {
  if (Array.isArray(part)) return part.map((item: unknown) => adapted(item, passage)) as T;
  if (typeof part !== 'object' || part === null) return part;
  const copy: Record<string, unknown> = Object.fromEntries(
    Object.entries(part).map(([key, inner]) => [key, adapted<unknown>(inner, passage)]),
  );
  if (copy.kind === 'text' && passage.syntax === 'jinja') copy.text = normalizeLineEnds(copy.text as string);
  return ('start' in part ? { ...copy, ...passage.locate(part as T & Span) } : copy) as T;
}

/** For passages that come from no file: one text that holds them all, a line apart, and their places in it. */
export function laidEndToEnd(passages: Passage[]): { text: string; placed: PlacedPassage[] } {
  let length = 0;
  const placed = passages.map((passage) => {
    const shift = length;
    length += passage.text.length + 1;
    return { ...passage, locate: ({ start, end }: Span) => ({ start: shift + start, end: shift + end }) };
  });
  return { text: passages.map(({ text }) => text).join('\n'), placed };
}
