import { quote, unknownName } from '../names';
import { filters } from './filters';
import { deepestNesting, methods, TemplateError, type Comparison, type Expression } from './syntax';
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

const unsupportedWords = new Map([
  ['is', 'Tests such as "is defined" are not supported. Write {% if name %}, or use the filter "default".'],
  ['if', 'An "if" inside another tag is not supported. Write {% if … %} and {% endif %} around it.'],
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

  /** One name, or several with commas between them, in brackets or not. */
  names(what: string): string[] {
    const isBracketed = this.accept('(');
    const names = [this.name(what).text];
    while (this.accept(',')) names.push(this.name(what).text);
    if (isBracketed) this.expect(')');
    return names;
  }

  expect(text: string, hint = ''): Token {
    if (!this.accept(text)) throw this.expected(quote(text), hint);
    return this.previous;
  }

  end(): void {
    if (this.next.kind === 'end') return;
    const remedy = unsupportedWords.get(this.next.text);
    if (remedy) throw new TemplateError(this.next, remedy);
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
        const fault = `Unknown filter ${quote(token.text)}.`;
        throw new TemplateError(token, ...unknownName(fault, token.text, [...filters.keys()], 'filters'));
      }
      const given = this.accept('(') ? this.argumentsOf(token, filter.parameters) : [];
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

  private argumentsOf(filter: Token, parameters: string[]): (Expression | undefined)[] {
    const given: (Expression | undefined)[] = [];
    this.listUntil(')', () => {
      const name = this.tokens[this.at + 1]?.text === '=' ? this.name('a name') : undefined;
      const place = name ? parameters.indexOf(name.text) : given.length;
      if (name && place < 0) {
        const fault = `${quote(filter.text)} has no argument ${quote(name.text)}.`;
        if (parameters.length === 0) throw new TemplateError(name, `${fault} Remove it.`);
        throw new TemplateError(name, ...unknownName(fault, name.text, parameters, 'arguments'));
      }
      if (place >= parameters.length)
        throw new TemplateError(
          filter,
          `${quote(filter.text)} takes at most ${parameters.length} arguments.`,
        );
      if (name) this.expect('=');
      given[place] = this.expression();
    });
    return Array.from(given);
  }

  private members(): Expression {
    for (let of = this.primary(); ;) {
      if (this.accept('.')) of = this.fieldOf(of);
      else if (this.accept('[')) of = this.partOf(of);
      else return of;
    }
  }

  private fieldOf(of: Expression): Expression {
    const { text, start, end } = this.name('a name');
    if (!this.accept('('))
      return { kind: 'member', of, key: { kind: 'literal', value: text, start, end }, start: of.start, end };
    const name = methods.find((method) => method === text);
    if (!name)
      throw new TemplateError(
        { start, end },
        `A template cannot call ${quote(text)}. It has items(), keys() and values(), and filters such as "| lower".`,
      );
    return { kind: 'method', of, name, start: of.start, end: this.expect(')').end };
  }

  /** What stands in square brackets: a key, an index, or a slice. */
  private partOf(of: Expression): Expression {
    const bound = () => ([':', ']'].includes(this.next.text) ? undefined : this.expression());
    const bounds = [this.next.text === ':' ? undefined : this.expression()];
    while (bounds.length < 3 && this.accept(':')) bounds.push(bound());
    const span = { start: of.start, end: this.expect(']').end };
    return bounds.length === 1
      ? { kind: 'member', of, key: bounds[0]!, ...span }
      : { kind: 'slice', of, bounds, ...span };
  }

  private entry(): [string, Expression] {
    const key = this.expression();
    if (key.kind !== 'literal') throw new TemplateError(key, 'A key must be a number, or text in quotes.');
    this.expect(':');
    return [String(key.value), this.expression()];
  }

  private primary(): Expression {
    const { kind, text, start, end } = this.next;
    if (this.accept('['))
      return {
        kind: 'list',
        items: this.listUntil(']', () => this.expression()),
        start,
        end: this.previous.end,
      };
    if (this.accept('{'))
      return { kind: 'map', entries: this.listUntil('}', () => this.entry()), start, end: this.previous.end };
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

  private listUntil<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.accept(closing)) {
      items.push(item());
      if (this.next.text !== closing) this.expect(',');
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
