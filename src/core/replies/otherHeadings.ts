import type { Span } from '../source';
import { asideName, denial, hedge } from './english';
import { isAnotherScale, tagPattern, valueAfter } from './marks';
import type { Passage } from './passage';
import { nameOf } from './plainText';
import { statesAnother } from './prose';
import { agreed, type Statement } from './statement';
import { leadingAnswer, wholeAnswer, whyNoAnswer } from './value';

// Headings and tags of any name, as in "Sentiment: positive", and a last line that is only an answer.

const heading = /^(?<name>(?:[^:=(\n]|\([^()\n]{0,80}\)){1,60}?)(?:(?<colon>(?<!\d):|:(?!\d)|=)| [-–](?= ))/;
const mostWordsInName = 8;
const mostWordsInValue = 3;

/** What they say, if they all agree. Undefined if none gives an answer. */
export function answerUnderOtherHeadings(passage: Passage, isCutOff: boolean): Statement | undefined {
  const headings = passage.sentenceStarts.flatMap((start) => readHeading(passage, start) ?? []);
  const tags = [...passage.text.matchAll(tagPattern)].flatMap(({ groups, indices, index, 0: { length } }) => {
    const [start, end] = indices!.groups!.value!;
    const frame = { start: index, end: index + length };
    return (groups!.closing && readValue(passage, groups!.name!, { start, end }, frame)) || [];
  });
  const statements = [...headings, ...tags, ...answerLines(passage, isCutOff)];
  if (!statements.some(({ found }) => found)) return undefined;
  const statement = agreed(statements)!;
  if (statement.found && isOneOfSeveral(passage, statement.frame, isCutOff)) return { reason: 'unclear' };
  // "Yes", and then "Sarcasm: no", says two things.
  return statement.found && statesAnother(passage, statement.found.label)
    ? { reason: 'twoLabels' }
    : statement;
}

const summingUp = /^[ *#]{0,6}(?:overall|final|total|in (?:summary|conclusion)|conclusion)\b/;
const stemOf = (line: string) => /^[ *#-]{0,6}(\p{L}+) ?#?\d/u.exec(line)?.[1];

/** Whether a heading judges only a part, as in "Criterion 1: pass", and what judges the rest gives no answer. */
function isOneOfSeveral(passage: Passage, frame: Span | undefined, isCutOff: boolean): boolean {
  if (!frame) return false;
  const own = passage.after(frame.start, frame.end);
  if (summingUp.test(own)) return false;
  const stem = stemOf(own);
  const isSilent = (start: number) => passage.mentionsIn(passage.sentenceAt(start)).length === 0;
  const hasOthers = passage.sentenceStarts.some((start) => {
    const sentence = passage.after(start, passage.sentenceAt(start).end);
    const isSibling = stem !== undefined && stemOf(sentence) === stem;
    const isAnotherGrade = passage.vocabulary.top !== undefined && heading.test(sentence);
    const sumsUp = start >= frame.end && summingUp.test(sentence) && (stem !== undefined || isAnotherGrade);
    return (isSibling || sumsUp) && isSilent(start);
  });
  if (hasOthers || !isCutOff) return hasOthers;
  // The cut may have come in the next heading.
  const lastLine = passage.text.lastIndexOf('\n') + 1;
  const last = passage.after(lastLine).trim();
  const mayBeHeading =
    lastLine >= frame.end && last.split(' ').length <= mostWordsInValue && !asideName.test(last);
  return stem !== undefined || mayBeHeading;
}

function readHeading(passage: Passage, start: number): Statement | undefined {
  const match = heading.exec(passage.after(start, passage.sentenceAt(start).end));
  if (!match) return undefined;
  const { name = '', colon } = match.groups!;
  const nameSpan = { start, end: start + name.length };
  const frame = { start, end: start + match[0].length };
  const value = valueAfter(passage, frame.end);
  const named = wholeAnswer(passage, nameSpan);
  if (named && /^\W{0,4}(?:yes|true)\W{0,4}$/.test(passage.after(value.start, value.end)))
    return { found: named, frame: { start, end: value.end } };
  const isName = /\p{L}/u.test(name) && name.trim().split(' ').length <= mostWordsInName;
  if (named || !isName || (!colon && passage.mentionsIn(nameSpan).length > 0)) return undefined;
  const statement = readValue(passage, name, value, frame);
  return statement && isAnotherScale(passage, /\(.*\)/.exec(name)?.[0])
    ? { reason: 'otherAnswer' }
    : statement;
}

function readValue(passage: Passage, name: string, value: Span, frame: Span): Statement | undefined {
  const words = name.replace(/\(.*\)| or not\b/g, '');
  if (asideName.test(nameOf(words))) return undefined;
  const found = leadingAnswer(passage, value);
  if (found && denial.test(words)) return { reason: 'denied' };
  if (found) return hedge.test(words.replaceAll(' or ', ' ')) ? { reason: 'hedged' } : { found, frame };
  // A short value that is nearly an answer, such as "4.5" or "partly correct", agrees with no other.
  const text = passage.after(value.start, value.end).trim();
  const isNearly =
    passage.mentionsIn(value).length > 0 || (passage.vocabulary.top !== undefined && /\d/.test(text));
  return isNearly && text.split(' ').length <= mostWordsInValue
    ? { reason: whyNoAnswer(passage, value, 'otherAnswer') }
    : undefined;
}

/** A last line that is only an answer, with every other such line, since it may be the end of a list of labels. */
function answerLines(passage: Passage, isCutOff: boolean): Statement[] {
  const lines = [...passage.text.matchAll(/^(?!```[a-z]{0,12}$).+/gm)].map(({ index, 0: { length } }) =>
    wholeAnswer(passage, { start: index, end: index + length }),
  );
  // The last line of a reply that was cut off may be the first word of a sentence.
  if (!lines.at(-1) || (isCutOff && lines.length > 1)) return [];
  return lines.flatMap((found) => (found ? { found } : []));
}
