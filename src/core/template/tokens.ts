import { quote } from '../names';
import type { Span } from '../source';
import { TemplateError } from './syntax';
import { namePattern } from './writing';

export interface Token extends Span {
  kind: 'name' | 'number' | 'string' | 'symbol' | 'end';
  text: string;
}

const patterns = [
  ['name', new RegExp(namePattern, 'uy')],
  ['number', /-?\d+(?:\.\d+)?/y],
  ['string', /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'/y],
  ['symbol', /[=!<>]=|[<>|.,:=()[\]]/y],
] as const;

const mostTokens = 1000;

/** The tokens of one tag, whose opening mark is at `opening`. The last is its closing mark. */
export function readTag(text: string, opening: Span, closing: '}}' | '%}'): Token[] {
  const tokens: Token[] = [];
  let openMaps = 0;
  for (let start = opening.end; tokens.length < mostTokens; start = tokens.at(-1)!.end) {
    while (/\s/.test(text[start] ?? '')) start++;
    // Anywhere else, a brace is the sign of a tag that was not closed.
    const opensMap =
      text[start] === '{' &&
      /^(?:[=:,([]|in)$/.test(tokens.at(-1)?.text ?? '') &&
      !/^[{%#]/.test(text[start + 1] ?? '');
    if (opensMap || (text[start] === '}' && openMaps > 0)) {
      openMaps += opensMap ? 1 : -1;
      tokens.push({ kind: 'symbol', text: text[start]!, start, end: start + 1 });
      continue;
    }
    const mark = [closing, `-${closing}`].find((candidate) => text.startsWith(candidate, start));
    if (mark) return [...tokens, { kind: 'end', text: mark, start, end: start + mark.length }];
    tokens.push(readToken(text, start) ?? refuse(text, start, opening, closing));
  }
  throw new TemplateError(opening, `This tag is too long. Is its "${closing}" missing?`);
}

function readToken(text: string, start: number): Token | undefined {
  for (const [kind, pattern] of patterns) {
    pattern.lastIndex = start;
    const match = pattern.exec(text);
    if (match) return { kind, text: match[0], start, end: pattern.lastIndex };
  }
  return undefined;
}

function refuse(text: string, start: number, opening: Span, closing: string): never {
  const character = text[start];
  if (character === undefined || '{}%'.includes(character) || text.slice(opening.end, start).includes('\n')) {
    throw new TemplateError(opening, `This tag is not closed. End it with "${closing}".`);
  }
  const remedy = `"'`.includes(character)
    ? 'Close the quoted text.'
    : 'Tags hold names, quoted text, numbers, filters and comparisons. For a column with an odd name, write row["Odd-Name"].';
  throw new TemplateError({ start, end: start + 1 }, `Unexpected ${quote(character)}. ${remedy}`);
}
