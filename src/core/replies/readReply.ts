import type { Reply } from '../models/answer';
import type { Span } from '../source';
import { rowHeading } from './english';
import { answerAtPath, answerInObjects } from './jsonAnswer';
import { longestReply } from './limits';
import { jsonValuesIn, objectOpening, type JsonValue } from './looseJson';
import { markedVerdict } from './marks';
import { answerUnderOtherHeadings } from './otherHeadings';
import { Passage } from './passage';
import { plainOf } from './plainText';
import { openingAnswer, statedAnswer } from './prose';
import { readList } from './readList';
import type { Found, Statement, UnparsedReason } from './statement';
import { blanked, withoutThinking } from './thinking';
import type { Vocabulary } from './vocabulary';

export interface ReadReply {
  /** Its span is in the reply as given. */
  found?: Found;
  /** Why nothing was found. */
  reason?: UnparsedReason;
  /** It has words besides an answer and the wrapping around it. Thinking does not count. */
  saidMore: boolean;
  /** For a task that asks for JSON, whether the whole reply is that. */
  isValidJson?: boolean;
}

/** A reply is read only where it says one thing. `field` is `answer.field`. */
export function readReply(reply: Reply, vocabulary: Vocabulary, field?: string): ReadReply {
  if (reply.isRefusal) return { reason: 'refused', saidMore: reply.text !== '' };
  if (reply.text.length > longestReply) return { reason: 'tooLong', saidMore: true };
  const items = reply.item && readList(reply.text, vocabulary, field);
  if (items) {
    const found = items.length === reply.item!.of ? items[reply.item!.index]!.found : undefined;
    return found ? { found, saidMore: false } : { reason: 'wrongList', saidMore: false };
  }

  const { text, offset, matchOrigin } = withoutThinking(reply.text);
  if (text === '')
    return { reason: (reply.thinking ?? reply.text).trim() ? 'onlyThinking' : 'empty', saidMore: false };
  const match = reply.match?.map((place) => place + matchOrigin - offset) as [number, number] | undefined;
  const statement: Statement =
    field !== undefined
      ? answerAtPath(jsonValuesIn(text, objectOpening), field, vocabulary)
      : reply.match === undefined
        ? readWholeText(text, vocabulary, reply.isCutOff)
        : readMatch(text, match, vocabulary, reply.isCutOff);

  const { found, reason } = statement;
  const mayGoOn = ({ start, label }: Found) =>
    text.length - start < 1000 && vocabulary.beginsOther(plainOf(text.slice(start)).text, label);
  if (reply.isCutOff && (!found || mayGoOn(found))) return { reason: 'cutOff', saidMore: true };
  if (!found) return { reason, saidMore: true };
  const { frame = found } = statement;
  const others =
    text.slice(0, Math.min(frame.start, found.start)) + text.slice(Math.max(frame.end, found.end));
  return { found: shifted(found, offset), saidMore: /[\p{L}\p{N}]/u.test(others.replace(/```\w*/g, '')) };
}

const shifted = <S extends Span>(span: S, by: number): S => ({
  ...span,
  start: span.start + by,
  end: span.end + by,
});

/** What `answer.pattern` picked is read as a reply of its own, unless it is a piece of a longer number. */
function readMatch(
  text: string,
  match: [number, number] | undefined,
  vocabulary: Vocabulary,
  isCutOff: boolean,
): Statement {
  if (!match || match[0] < 0) return { reason: 'noMatch' };
  const [start, end] = match;
  const splitsNumber = (at: number) =>
    /\d[.,]?$/.test(text.slice(Math.max(0, at - 2), at)) && /^[.,]?\d/.test(text.slice(at, at + 2));
  if (splitsNumber(start) || (splitsNumber(end) && !/^\.0+(?!\d)/.test(text.slice(end, end + 9))))
    return { reason: 'otherAnswer' };
  const { found, reason } = readText(text.slice(start, end), vocabulary, isCutOff && end === text.length);
  return found ? { found: shifted(found, start), frame: { start, end } } : { reason };
}

/** A model that goes on after its answer may make up another row, and answer that. */
function readWholeText(text: string, vocabulary: Vocabulary, isCutOff: boolean): Statement {
  const statement = readText(text, vocabulary, isCutOff);
  const nextRow = text.search(rowHeading);
  if (!statement.found || nextRow < 0 || statement.found.start < nextRow) return statement;
  const { found } = readText(text.slice(0, nextRow), vocabulary, false);
  return found && found.label !== statement.found.label ? { reason: 'twoLabels' } : statement;
}

/** The first step that applies decides: JSON, a marked verdict, other headings, an opening answer, plain prose. */
function readText(text: string, vocabulary: Vocabulary, isCutOff: boolean): Statement {
  // Most replies are an answer and no more, which needs none of the work below.
  for (const alone of text.length < 200 ? [text, text.replace(/\.$/, '')] : []) {
    const label = vocabulary.labelOf(plainOf(alone).text, alone);
    if (label !== undefined) return { found: { label, start: 0, end: alone.length } };
  }

  const objects = jsonValuesIn(text, objectOpening);
  const json = answerInObjects(objects, vocabulary);
  // Words inside JSON count only as JSON, even where it breaks off.
  const broken = objects.findIndex((object) => object.kind !== 'scalar' && !object.isClosed);
  const spans =
    broken < 0
      ? objects
      : [
          ...objects.slice(0, broken),
          { start: objects[broken]!.start, end: Math.max(objects.at(-1)!.end, text.lastIndexOf('}') + 1) },
        ];
  const passage = new Passage(withoutNumbering(blanked(text, spans), isCutOff), vocabulary);
  const marked = inOriginal(passage, markedVerdict(passage));

  if (json && (json.isNamed || !marked?.found)) {
    const { found } = json.statement;
    if (!found) return json.statement;
    // A judge may quote JSON on its way to a verdict of its own.
    const isOverruled =
      marked?.found && marked.found.start > found.start && marked.found.label !== found.label;
    return isOverruled ? { reason: 'twoLabels' } : { found, frame: objects.find(hasOneValue) };
  }
  if (marked) return marked;
  const whole = { start: 0, end: passage.text.length };
  const statement =
    answerUnderOtherHeadings(passage, isCutOff) ??
    openingAnswer(passage) ??
    (isCutOff ? { reason: 'cutOff' as const } : statedAnswer(passage, whole));
  return inOriginal(passage, statement)!;
}

function hasOneValue(value: JsonValue): boolean {
  return value.kind === 'scalar' || (value.entries.length === 1 && hasOneValue(value.entries[0]!.value));
}

function inOriginal(passage: Passage, statement: Statement | undefined): Statement | undefined {
  if (!statement?.found) return statement;
  const { found, frame } = statement;
  return {
    found: { ...passage.originOf(found), label: found.label },
    frame: frame && passage.originOf(frame),
  };
}

/** The numbers of a list of points are no answers. */
function withoutNumbering(text: string, isCutOff: boolean): string {
  const numbers = /(?<=^[ \t*#]{0,8})(?:\d{1,2}|I{1,3})[.)](?=\**[ \t]+\S)/gm;
  const found = text.match(numbers)?.map((number) => parseInt(number) || number.length - 1) ?? [];
  const hasSecond = found.indexOf(2, found.indexOf(1)) > 0;
  // A first point may also be followed by a paragraph, or by the cut.
  const opensList = /^[ *#]{0,8}1[.)]\**[ \t]+\S/.test(text) && (isCutOff || text.trim().includes('\n'));
  return (found.includes(1) && hasSecond) || opensList
    ? text.replace(numbers, (number) => ' '.repeat(number.length))
    : text;
}
