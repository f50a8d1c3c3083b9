import { createScanner } from 'jsonc-parser';
import { inputError, type InputError } from '../../core/diagnostics';
import { quote } from '../../core/names';
import { fence, fenceError } from './fence';

/** A value with its keys in the file's order and its numbers as written, neither of which `JSON.parse` keeps. */
export type Value =
  // `word` is Python's NaN or Infinity, which JSON has no value for.
  | { kind: 'string' | 'literal'; text: string; word?: string }
  | { kind: 'null'; word?: string }
  | { kind: 'list'; items: Value[]; span?: Span }
  | { kind: 'object'; keys: string[]; items: Value[]; span?: Span };

export type ListValue = Value & { kind: 'list' };
export type ObjectValue = Value & { kind: 'object' };

export const fieldOf = (value: Value | undefined, key: string): Value | undefined =>
  value?.kind === 'object' ? value.items[value.keys.indexOf(key)] : undefined;
export const itemsOf = (value: Value | undefined): Value[] => (value?.kind === 'list' ? value.items : []);
export const textOf = (value: Value | undefined): string | undefined =>
  value && 'text' in value ? value.text : undefined;
export const listOf = (items: Value[]): Value => ({ kind: 'list', items });

/** Whether a cell's text can be written without quotes, as a number or a boolean. */
export const isJsonLiteral = (text: string): boolean => /^(-?(0|[1-9]\d*)(\.\d+)?|true|false)$/.test(text);

/** Lines count from 1, and places within them from 0. */
export interface Span {
  line: number;
  lastLine: number;
  within: [number, number];
}

const deepestNesting = 50;

// The scanner's own names for these are a `const enum`, which cannot be imported.
const tokens = { null: 7, true: 8, false: 9, string: 10, number: 11, unknown: 16, end: 17 };

/** The values at the top of a text: one in JSON, and one a line in JSON Lines. */
export function* jsonValues(file: string, text: string): Generator<Value> {
  const scanner = createScanner(text, true);
  let kind: number = scanner.scan();
  const source = () => text.slice(scanner.getTokenOffset(), scanner.getPosition());
  const position = () => [scanner.getTokenStartLine() + 1, scanner.getTokenStartCharacter()] as const;
  const fault = (message: string): InputError => {
    const [line, start] = position();
    return inputError({ file, line, column: start + 1, endLine: line, endColumn: start + 2 }, message);
  };
  const unexpected = (wanted: string) => {
    const found = kind === tokens.end ? 'the end of the file' : quote(source());
    return fault(
      `This is not valid JSON: expected ${wanted}, and found ${found}. Correct it, or export it again.`,
    );
  };
  const isAt = (mark: string) => text[scanner.getTokenOffset()] === mark;
  const take = () => {
    const error: number = scanner.getTokenError();
    if (error)
      throw fault(
        `This is not valid JSON: ${quote(source())} is cut off, or holds a character that needs a backslash.`,
      );
    const value = scanner.getTokenValue();
    kind = scanner.scan();
    return value;
  };
  const skip = (mark: string) => isAt(mark) && (take(), true);

  const read = (depth: number): Value => {
    if (kind === tokens.string) return { kind: 'string', text: take() };
    if (kind === tokens.number || kind === tokens.true || kind === tokens.false)
      return { kind: 'literal', text: take() };
    if (kind === tokens.null) return (take(), { kind: 'null' });
    // Python writes a missing number as NaN.
    if (kind === tokens.unknown && source() === 'NaN') return (take(), { kind: 'null', word: 'NaN' });
    if (
      kind === tokens.unknown &&
      /^-?Infinity/.test(text.slice(scanner.getTokenOffset(), scanner.getPosition() + 8))
    ) {
      // Python writes this too. The scanner takes its sign for a token of its own.
      const sign = isAt('-') ? take() : '';
      const word = sign + take();
      return { kind: 'string', text: word, word };
    }
    const isObject = isAt('{');
    if (!isObject && !isAt('[')) throw unexpected('a value');
    if (depth > deepestNesting)
      throw fault(`This is nested more than ${deepestNesting} deep, which is the limit. Flatten it.`);

    const [line, start] = position();
    const closing = isObject ? '}' : ']';
    const [keys, items]: [string[], Value[]] = [[], []];
    take();
    while (!isAt(closing)) {
      if (isObject) {
        if (kind !== tokens.string)
          throw unexpected(`a key in double quotes, or "}" to end the object from line ${line}`);
        keys.push(take());
        if (!skip(':')) throw unexpected('":"');
      }
      items.push(read(depth + 1));
      if (!skip(',') && !isAt(closing)) throw unexpected(`"," or the "${closing}" of line ${line}`);
    }
    const [lastLine, end] = position();
    take();
    const span: Span = { line, lastLine, within: [start, end + 1] };
    return isObject ? { kind: 'object', keys, items, span } : { kind: 'list', items, span };
  };

  while (kind !== tokens.end) {
    const fenced = isAt('{') || isAt('[') ? -1 : text.search(fence);
    if (fenced >= 0) throw fenceError(file, text.slice(0, fenced).split('\n').length);
    if (!isAt('{') && !isAt('[')) throw unexpected('an object, as in {"text": "…"}');
    yield read(0);
    skip(',');
  }
}

export function jsonOf(value: Value): string {
  switch (value.kind) {
    case 'null':
      return 'null';
    case 'string':
      return JSON.stringify(value.text);
    case 'literal':
      return value.text;
    case 'list':
      return `[${value.items.map(jsonOf).join(', ')}]`;
    case 'object':
      return `{${value.items.map((item, i) => `${JSON.stringify(value.keys[i])}: ${jsonOf(item)}`).join(', ')}}`;
  }
}

/** As the file has it, on one line and without spacing. */
export function savedJsonOf(value: Value): string {
  if (!('items' in value)) return value.word ?? jsonOf(value);
  if (value.kind === 'list') return `[${value.items.map(savedJsonOf).join()}]`;
  return `{${value.items.map((item, i) => `${JSON.stringify(value.keys[i])}:${savedJsonOf(item)}`).join()}}`;
}
