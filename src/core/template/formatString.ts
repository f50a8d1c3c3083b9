import { quote } from '../names';
import type { Span } from '../source';
import { deepestNesting, TemplateError, type Expression, type TemplateNode } from './syntax';

// Python's `str.format`. What is not read exactly as Python reads it is refused.

const asText = 'For a brace that is text, write it twice.';

/** A field by position, such as `{0}` or `{}`, reads the variable that is named by its number. */
export function parseFormatString(text: string): { nodes: TemplateNode[]; error?: TemplateError } {
  const nodes: TemplateNode[] = [];
  const nameOf = positionCounter();
  try {
    for (const { 0: written, index: start } of text.matchAll(
      /(?:[^{}]+|\{\{|\}\}){1,1000}|\{[^{}]*\}|[{}]/g,
    )) {
      const span = { start, end: start + written.length };
      if (written === '{') throw new TemplateError(span, `This "{" opens no field such as {text}. ${asText}`);
      if (written === '}') throw new TemplateError(span, `This "}" closes no field. ${asText}`);
      if (/^\{(?!\{)/.test(written)) nodes.push({ kind: 'output', value: fieldOf(written, span, nameOf) });
      else nodes.push({ kind: 'text', text: written.replace(/([{}])\1/g, '$1'), ...span });
    }
    return { nodes };
  } catch (error) {
    if (error instanceof TemplateError) return { nodes, error };
    throw error;
  }
}

type NameOf = (written: string, span: Span) => string;

function positionCounter(): NameOf {
  let [counted, hasNumbers] = [0, false];
  return (written, span) => {
    if (!/^\d*$/.test(written)) return written;
    hasNumbers ||= written !== '';
    const position = written === '' ? counted++ : Number(written);
    if (hasNumbers && counted > 0)
      throw new TemplateError(
        span,
        'Python cannot mix {} with numbered fields such as {0}. Number them all.',
      );
    return String(position);
  };
}

function fieldOf(written: string, span: Span, nameOf: NameOf): Expression {
  const [, name = '', path = '', rest = ''] = /^\{([^.[!:]*)((?:\.[^.[!:]+|\[[^\]]+\])*)([^]*)\}$/.exec(
    written,
  )!;
  if (/^\s|\s$|["'\n]/.test(name) || /^[^!:]/.test(rest))
    throw new TemplateError(span, `${quote(written)} is not a field such as {text}. ${asText}`);
  if (!/^(?:!s)?:?$/.test(rest))
    throw new TemplateError(
      span,
      `Assay does not support ${quote(rest)}, since what it gives depends on the value's type in Python, and cells are text. Write {${name}${path}}, and format the value before it is passed in.`,
    );
  const parts = [...path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g)];
  if (parts.length > deepestNesting) throw new TemplateError(span, 'This field is nested too deeply.');

  const pathStart = span.start + 1 + name.length;
  const own = name === '' ? span : { start: span.start + 1, end: pathStart };
  return parts.reduce<Expression>(
    (of, { 0: part, 1: attribute, 2: key, index }) => {
      const [start, end] = [pathStart + index + 1, pathStart + index + part.length];
      const value = attribute ?? (/^\d+$/.test(key!) ? Number(key) : key!);
      return { kind: 'member', of, key: { kind: 'literal', value, start, end }, start: of.start, end };
    },
    { kind: 'name', name: nameOf(name, span), ...own },
  );
}
