import { quote, suggest } from '../names';
import { filters } from './filters';
import { deepestNesting, TemplateError, type Comparison, type Expression } from './syntax';
import type { Token } from './tokens';

const constants = new Map([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const comparisons: Comparison[] = ['==', '!=', '<', '<=', '>', '>=', 'in'];
const escapes = new Map([
  ['n', '\n'],
  ['t', '\t'],
  ['r', '\r'],
  ['\\', '\\'],
  ['"', '"'],
  ["'", "'"],
]);

/** Reads the inside of one tag, with Jinja's precedence. */
export class TagParser {
  private at = 0;
  private depth = 0;

  constructor(private readonly tokens: Token[]) {}

  name(what: string): Token {
    if (this.next.kind !== 'name') throw this.expected(what);
    return this.tokens[this.at++]!;
  }

  expect(text: string): Token {
    if (!this.accept(text)) throw this.expected(quote(text));
    return this.previous;
  }

  end(): void {
    if (this.next.kind === 'end') return;
    const isSpacedName = this.next.kind === 'name' && this.previous.kind === 'name';
    const hint = isSpacedName ? ' For a column with a space in its name, write row["Odd Name"].' : '';
    throw this.expected('the end of the tag', hint);
  }

  expression(): Expression {
    if (++this.depth > deepestNesting)
      throw new TemplateError(this.next, 'This expression is nested too deeply.');
    const expression = this.chain('or', () => this.chain('and', () => this.negation()));
    this.depth--;
    return expression;
  }

  private chain(operator: 'and' | 'or', operand: () => Expression): Expression {
    let left = operand();
    while (this.accept(operator)) left = binary(operator, left, operand());
    return left;
  }

  private negation(): Expression {
    const { start } = this.next;
    if (!this.accept('not')) return this.comparison();
    const of = this.negation();
    return { kind: 'not', of, start, end: of.end };
  }

  private comparison(): Expression {
    const left = this.filtered();
    if (this.accept('not')) {
      this.expect('in');
      return binary('not in', left, this.filtered());
    }
    const operator = comparisons.find((candidate) => this.accept(candidate));
    return operator ? binary(operator, left, this.filtered()) : left;
  }

  private filtered(): Expression {
    let of = this.members();
    while (this.accept('|')) {
      const token = this.name('a filter');
      const filter = filters.get(token.text);
      if (!filter) {
        const hint = suggest(token.text, [...filters.keys()], 'filters');
        throw new TemplateError(token, `Unknown filter ${quote(token.text)}. ${hint}`);
      }
      const given = this.accept('(') ? this.listUntil(')') : [];
      if (given.length > filter.mostArguments) {
        throw new TemplateError(
          token,
          `${quote(token.text)} takes at most ${filter.mostArguments} arguments.`,
        );
      }
      of = {
        kind: 'filter',
        of,
        name: token.text,
        arguments: given,
        start: of.start,
        end: this.previous.end,
      };
    }
    return of;
  }

  private members(): Expression {
    for (let of = this.primary(); ;) {
      let key: Expression;
      if (this.accept('.')) {
        const { text, start, end } = this.name('a name');
        key = { kind: 'literal', value: text, start, end };
      } else if (this.accept('[')) {
        key = this.expression();
        this.expect(']');
      } else {
        return of;
      }
      of = { kind: 'member', of, key, start: of.start, end: this.previous.end };
    }
  }

  private primary(): Expression {
    const { kind, text, start, end } = this.next;
    if (this.accept('[')) return { kind: 'list', items: this.listUntil(']'), start, end: this.previous.end };
    if (this.accept('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    if (kind === 'symbol' || kind === 'end') throw this.expected('a name or a value');
    this.at++;
    if (kind === 'name' && !constants.has(text)) return { kind: 'name', name: text, start, end };
    const value = kind === 'name' ? constants.get(text)! : kind === 'number' ? Number(text) : unquote(text);
    return { kind: 'literal', value, start, end };
  }

  private listUntil(closing: string): Expression[] {
    const items: Expression[] = [];
    while (!this.accept(closing)) {
      if (items.length) this.expect(',');
      items.push(this.expression());
    }
    return items;
  }

  private get next(): Token {
    return this.tokens[this.at]!;
  }

  private get previous(): Token {
    return this.tokens[this.at - 1] ?? this.next;
  }

  private accept(text: string): boolean {
    const matches = this.next.text === text;
    if (matches) this.at++;
    return matches;
  }

  private expected(what: string, hint = ''): TemplateError {
    return new TemplateError(this.next, `Expected ${what}, but found ${quote(this.next.text)}.${hint}`);
  }
}

function binary(operator: Comparison | 'and' | 'or', left: Expression, right: Expression): Expression {
  return { kind: 'binary', operator, left, right, start: left.start, end: right.end };
}

function unquote(text: string): string {
  return text
    .slice(1, -1)
    .replace(/\\([^])/g, (escape, character: string) => escapes.get(character) ?? escape);
}
