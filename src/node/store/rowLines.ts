import * as z from 'zod';
import { messagesOf, taskOf, type RunHeader, type RunRow } from '../../core/runs/run';
import { changedPart } from '../../core/source';
import type { Message } from '../../core/template/messages';
import { parseLine, type Line } from './lines';
import { answerSchema, votesSchema } from './runFormat';

// A run's rows share most of their messages, so each stores its difference from the first's, as its last field.

const difference = z.tuple([z.int(), z.string(), z.int()]);
const examplesOfRow = z.array(z.tuple([z.string(), z.int(), z.string()]));
const messagesKey = Buffer.from(',"messages":');
const [comma, closingBracket, closingBrace] = [44, 93, 125];

export function rowEncoder(): (row: RunRow) => object {
  let first = '';
  return (whole) => {
    const { messages, ...row } = whole;
    if (!messages) return row;
    const text = JSON.stringify(messagesOf(whole));
    const own = changedPart(first, text);
    const kept = first.length - own.end;
    first ||= text;
    return { ...row, messages: [own.start, own.text, kept] };
  };
}

/**
 * Gives undefined for a line that is no row. Messages are half of a run's bytes, and few are ever looked at, so they
 * are read when asked for. `onDamage` is called if they then cannot be.
 */
export function rowDecoder(
  header: RunHeader,
  onDamage: (number: number) => never,
): (line: Line, number: number) => RunRow | undefined {
  const [{ columns }, task] = [header, taskOf(header)];
  let first: Line | undefined;
  const differenceIn = (line: Line) => difference.parse((parseLine(line) as { messages: unknown }).messages);
  const messagesIn = (line: Line, number: number) => {
    try {
      const [[, base], [start, own, end]] = [differenceIn(first!), differenceIn(line)];
      return JSON.parse(base.slice(0, start) + own + base.slice(base.length - end)) as Message[];
    } catch {
      return onDamage(number);
    }
  };
  return (line, number) => {
    const { bytes, start, end, isWhole } = line;
    const cut = isWhole && bytes[end - 2] === closingBracket ? bytes.lastIndexOf(messagesKey, end) : -1;
    const row = parseLine(cut > start ? objectUpTo(bytes, start, cut) : line);
    if (!isRow(row, columns.length) || !task.isGold(row.gold)) return undefined;
    if (cut > start || row.messages) {
      first ??= line;
      row.messages = () => messagesIn(line, number);
    }
    return row;
  };
}

/** The comma at `cut` stands in for the closing brace meanwhile, since adding one would copy the text again. */
function objectUpTo(bytes: Buffer, start: number, cut: number): string {
  bytes[cut] = closingBrace;
  const text = bytes.toString('utf8', start, cut + 1);
  bytes[cut] = comma;
  return text;
}

const isText = (value: unknown) => typeof value === 'string';
const isScore = (value: unknown) => value === null || typeof value === 'number';

/** Checked in place, since a schema's copy of each row would double the time that a large run takes to open. */
function isRow(value: unknown, columns: number): value is RunRow {
  const { id, index, line, gold, cells, group, votes, examples, answer, cached } = (value ?? {}) as Record<
    keyof RunRow,
    unknown
  >;
  const { kind, logProbabilities, reasoning } = (answer ?? {}) as Record<string, unknown>;
  return (
    isText(id) &&
    isText(gold) &&
    Number.isInteger(index) &&
    Number.isInteger(line) &&
    (group === undefined || Number.isInteger(group)) &&
    typeof cached === 'boolean' &&
    Array.isArray(cells) &&
    cells.length === columns &&
    cells.every(isText) &&
    (votes === undefined || votesSchema.safeParse(votes).success) &&
    (examples === undefined || examplesOfRow.safeParse(examples).success) &&
    (kind === 'scores' && reasoning === undefined
      ? Array.isArray(logProbabilities) && logProbabilities.every(isScore)
      : answerSchema.safeParse(answer).success)
  );
}
