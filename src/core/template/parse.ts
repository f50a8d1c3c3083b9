import { quote, unknownName } from '../names';
import type { Span } from '../source';
import { TagParser } from './expression';
import { deepestNesting, TemplateError, type TemplateNode } from './syntax';
import { readTag } from './tokens';

type Block = Extract<TemplateNode, { kind: 'if' | 'for' }>;

export const keywords = ['if', 'elif', 'else', 'endif', 'for', 'endfor', 'set'];

/** Parses `text` from `from` on. On a syntax error, `nodes` is what came before it. */
export function parseTemplate(text: string, from = 0): { nodes: TemplateNode[]; error?: TemplateError } {
  const nodes: TemplateNode[] = [];
  try {
    parseInto(nodes, text, from);
    return { nodes };
  } catch (error) {
    if (error instanceof TemplateError) return { nodes, error };
    throw error;
  }
}

function parseInto(root: TemplateNode[], text: string, from: number): void {
  const open: { block: Block; keyword: Span }[] = [];
  const add = (node: TemplateNode) => {
    const block = open.at(-1)?.block;
    (block ? (block.kind === 'for' ? block : block.branches.at(-1)!).body : root).push(node);
  };

  const readStatement = (tag: TagParser) => {
    const keyword = tag.name('"if", "for" or "set"');
    const innermost = open.at(-1)?.block;
    const misplaced = () =>
      new TemplateError(
        keyword,
        innermost
          ? `${quote(keyword.text)} does not belong here. Close the open "${innermost.kind}" with {% end${innermost.kind} %} first.`
          : `${quote(keyword.text)} has no "if" or "for" before it. Remove it, or add one.`,
      );
    const begin = (block: Block) => {
      if (open.length === deepestNesting) throw new TemplateError(keyword, 'Blocks are nested too deeply.');
      add(block);
      open.push({ block, keyword });
    };
    if (keyword.text === 'if') {
      begin({ kind: 'if', branches: [{ test: tag.expression(), body: [] }] });
    } else if (keyword.text === 'for') {
      const variables = tag.names('a name for each item');
      tag.expect('in');
      begin({ kind: 'for', variables, items: tag.expression(), body: [] });
    } else if (keyword.text === 'set') {
      const variable = tag.name('a name').text;
      tag.expect('=', ' A block of text cannot be given a name. Write {% set name = "text" %}.');
      add({ kind: 'set', variable, value: tag.expression() });
    } else if (keyword.text === 'elif' || keyword.text === 'else') {
      if (keyword.text === 'else' && innermost?.kind === 'for' && open.length === 1)
        throw new TemplateError(
          keyword,
          'A loop cannot have an "else". After the loop, write {% if not items %}.',
        );
      if (innermost?.kind !== 'if' || !innermost.branches.at(-1)!.test) throw misplaced();
      innermost.branches.push({ test: keyword.text === 'elif' ? tag.expression() : undefined, body: [] });
    } else if (keyword.text === 'endif' || keyword.text === 'endfor') {
      if (keyword.text.slice('end'.length) !== innermost?.kind) throw misplaced();
      open.pop();
    } else {
      throw new TemplateError(
        keyword,
        ...unknownName(`Unknown tag ${quote(keyword.text)}.`, keyword.text, keywords, 'tags'),
      );
    }
  };

  const openingMark = /\{([{%#])(-?)/g;
  for (let at = from, trimsStart = false; ;) {
    openingMark.lastIndex = at;
    const match = openingMark.exec(text);
    let literal = text.slice(at, match?.index);
    if (trimsStart) literal = literal.trimStart();
    const start = (match?.index ?? text.length) - literal.length;
    if (match?.[2]) literal = literal.trimEnd();
    if (literal) add({ kind: 'text', text: literal, start, end: start + literal.length });
    if (!match) break;

    const opening = { start: match.index, end: openingMark.lastIndex };
    if (match[1] === '#') {
      const close = text.indexOf('#}', opening.end);
      if (close < 0) throw new TemplateError(opening, 'This comment is not closed. End it with "#}".');
      [at, trimsStart] = [close + 2, close > opening.end && text[close - 1] === '-'];
      continue;
    }
    const raw = match[1] === '%' ? rawBlockAt(text, opening) : undefined;
    if (raw) {
      add({ kind: 'text', text: text.slice(raw.start, raw.end), start: raw.start, end: raw.end });
      [at, trimsStart] = [raw.after, text[raw.after - 3] === '-'];
      continue;
    }
    const tokens = readTag(text, opening, match[1] === '{' ? '}}' : '%}');
    const tag = new TagParser(tokens);
    if (match[1] === '{') add({ kind: 'output', value: tag.expression() });
    else readStatement(tag);
    tag.end();
    [at, trimsStart] = [tokens.at(-1)!.end, tokens.at(-1)!.text.startsWith('-')];
  }

  const unclosed = open.at(-1);
  if (unclosed) {
    const { kind } = unclosed.block;
    throw new TemplateError(unclosed.keyword, `This "${kind}" is not closed. Add {% end${kind} %}.`);
  }
}

/** The text between `{% raw %}` and `{% endraw %}`, if the tag at `opening` is the first, and where the second ends. */
function rawBlockAt(text: string, opening: Span): (Span & { after: number }) | undefined {
  const [tag, closing] = [/\s*raw\s*(?:-%\}\s*|%\})/y, /\{%(-?)\s*endraw\s*-?%\}/g];
  tag.lastIndex = opening.end;
  if (!tag.test(text)) return undefined;
  const start = (closing.lastIndex = tag.lastIndex);
  const match = closing.exec(text);
  if (!match) throw new TemplateError(opening, 'This "raw" is not closed. Add {% endraw %}.');
  const inner = text.slice(start, match.index);
  return { start, end: start + (match[1] ? inner.trimEnd() : inner).length, after: closing.lastIndex };
}
