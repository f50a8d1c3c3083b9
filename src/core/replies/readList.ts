import { fold } from '../names';
import { asideName } from './english';
import { answerAtPath, readJsonValue } from './jsonAnswer';
import { jsonValuesIn, listOpening, type JsonValue } from './looseJson';
import { nameOf } from './plainText';
import type { Found } from './statement';
import { withoutThinking } from './thinking';
import type { Vocabulary } from './vocabulary';

interface ListedAnswer {
  found?: Found;
  /** An object's other fields, by name, which may say what row it is about. */
  fields: Map<string, string>;
}

const numberingKey = /^(?:|i|n|no|nr|num|idx|row|item|line|position|(?:.* )?(?:id|index|number))$/;

/**
 * What each item of a reply's last list says, or undefined if it has no list. An item must be an answer and nothing
 * more, or a list of the rows' own texts could pass for one of answers. Items that are numbered out of order say
 * nothing, since the numbers may be places in the list or the rows' own ids.
 */
export function readList(reply: string, vocabulary: Vocabulary, field?: string): ListedAnswer[] | undefined {
  const { text, offset } = withoutThinking(reply);
  const list = jsonValuesIn(text, listOpening).findLast((value) => value.kind === 'list' && value.isClosed);
  if (list?.kind !== 'list') return undefined;
  const items = list.entries.map(({ value }): ListedAnswer => {
    const isInField = field !== undefined && value.kind === 'object';
    const { found } = isInField ? answerAtPath([value], field, vocabulary) : readJsonValue(value, vocabulary);
    return {
      found: found && { ...found, start: offset + found.start, end: offset + found.end },
      fields: otherFields(value, found),
    };
  });
  return isShuffled(items) ? items.map(({ fields }) => ({ fields })) : items;
}

function otherFields(item: JsonValue, found: Found | undefined): Map<string, string> {
  return new Map(
    (item.kind === 'object' ? item.entries : []).flatMap(({ key, value }): [string, string][] => {
      // As in {"2": "spam"}.
      if (/\d$/.test(key) && item.kind === 'object' && item.entries.length === 1)
        return [['number', /\d+$/.exec(key.slice(-9))![0]]];
      return value.kind === 'scalar' && value.start !== found?.start ? [[nameOf(key), value.text]] : [];
    }),
  );
}

const countsUp = (numbers: number[]) =>
  [0, 1].some((first) => numbers.every((number, i) => number === first + i));

function isShuffled(items: ListedAnswer[]): boolean {
  return [...(items[0]?.fields.keys() ?? [])].some((name) => {
    const numbers = items.map(({ fields }) => Number(fields.get(name)));
    const mayNumber = numberingKey.test(name) || !asideName.test(name);
    return mayNumber && !countsUp(numbers) && countsUp(numbers.toSorted((a, b) => a - b));
  });
}

/** Whether a list has one answer for each of the rows, and nothing in it suggests another order than theirs. */
export function fitsRows(items: ListedAnswer[] | undefined, rows: { cells: string[] }[]): boolean {
  if (items?.length !== rows.length || !items.every(({ found }) => found)) return false;
  const cells = rows.map((row) => new Set(row.cells.map(fold)));
  const names = new Set(items.flatMap(({ fields }) => [...fields.keys()]));
  return [...names].every((name) => {
    const values = items.map(({ fields }) => fold(fields.get(name) ?? ''));
    if (values.every((value, i) => cells[i]!.has(value))) return true;
    const areCells = values.every((value) => value && cells.some((own) => own.has(value)));
    if (numberingKey.test(name)) return countsUp(values.map((value) => Number(/\d+$/.exec(value)?.[0])));
    return !areCells || new Set(values).size < values.length;
  });
}
