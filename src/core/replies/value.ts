import type { Span } from '../source';
import { denial, foreignDenial, hedge, negativeLabel, qualifier, rubricWords } from './english';
import { Passage } from './passage';
import type { Found, Statement, UnparsedReason } from './statement';
import type { Vocabulary } from './vocabulary';

// An answer as a value: by itself, or at the start of a sentence and set apart from the rest.

const opener =
  /^(?:```[a-z]{0,12}\n|\\(?:text|textbf|mathrm|mathbf|boxed) ?\{|\\[([]|[-•>] |<(?! ?\d)|[ \n*_`"'«「『【([{$#]|(?![❓❔🤔🤷])\p{Extended_Pictographic})/u;
const crosses = /[❌❎✖🚫⛔🙅👎]/u;
const closers = /^(?: ?(?:\\[)\]]|[*_`"'»」』】)\]}>$]|\p{Extended_Pictographic})){0,12}/u;
const mostOpeners = 12;

/** The answer that stands at `start`, inside any Markdown, quotes or brackets. */
export function answerOpening(passage: Passage, start: number): Found | undefined {
  for (let [at, skipped] = [start, 0]; skipped < mostOpeners; skipped++) {
    const found = passage.mentionAt(at);
    if (found) {
      const plain = passage.text.slice(found.start, found.end);
      const maybeNegative =
        at - start >= 2 && passage.text.startsWith('- ', at - 2) && passage.vocabulary.labelOf(`-${plain}`);
      const isCrossedOut = crosses.test(passage.text.slice(start, at)) && !negativeLabel.test(plain);
      return maybeNegative || isCrossedOut ? undefined : found;
    }
    const [wrapping] = opener.exec(passage.text.slice(at, at + 20)) ?? [];
    if (!wrapping) return undefined;
    at += wrapping.length;
  }
  return undefined;
}

/** Where an answer ends, with its closing marks and an "out of 5". */
export function endOfAnswer(passage: Passage, found: Found): number {
  const closed = (place: number) => place + closers.exec(passage.after(place))![0].length;
  const end = closed(found.end);
  const [lead] = /^ ?\(?/.exec(passage.after(end))!;
  const scale = passage.scales.get(end + lead.length);
  const isTop = scale && /^(?:\/|out of)/.test(passage.after(scale.start));
  const whole = isTop ? closed(scale.end) : end;
  const [unit = ''] = (passage.vocabulary.top !== undefined && /^ stars?\b/.exec(passage.after(whole))) || [];
  return unit ? closed(whole + unit.length) : whole;
}

/** The answer that is all of a stretch. */
export function wholeAnswer(passage: Passage, { start, end }: Span): Found | undefined {
  const found = answerOpening(passage, start);
  if (!found || found.end > end) return undefined;
  const rest = passage.after(Math.min(end, endOfAnswer(passage, found)), end);
  const isAlone = passage
    .mentionsIn({ start, end: found.end + 40 })
    .every((one) => one === found || one.start >= end);
  return isAlone && /^[ \n.!。,;*_`"')\]]{0,20}$/.test(rest) ? found : undefined;
}

/** The label that is all of a text, such as a JSON value. */
export function labelOfValue(text: string, vocabulary: Vocabulary): Statement {
  const passage = new Passage(text.trim(), vocabulary);
  const whole = { start: 0, end: passage.text.length };
  const found = wholeAnswer(passage, whole);
  return found ? { found } : { reason: whyNoAnswer(passage, whole, 'otherAnswer') };
}

/** The answer that opens a stretch, if it stands apart and its sentence has no other. `isMarked` if it is a verdict's value. */
export function leadingAnswer(passage: Passage, { start, end }: Span, isMarked = false): Found | undefined {
  const found = answerOpening(passage, start);
  if (!found || found.end > end) return undefined;
  const from = Math.min(end, endOfAnswer(passage, found));
  const sentence = {
    start: found.end,
    end: Math.max(from, Math.min(end, passage.sentenceAt(found.end - 1).end)),
  };
  if (passage.mentionsIn(sentence).some(({ label }) => label !== found.label)) return undefined;
  const [answer, rest] = [passage.text.slice(found.start, found.end), passage.after(from, sentence.end)];
  // A choice may be given with its text, as in "B) Paris". In "B) is wrong", it only opens a sentence.
  const isChoice =
    answer.length === 1 &&
    /^\) (?:\p{Lu}|the )/u.test(passage.written({ start: from - 1, end: Math.min(sentence.end, from + 5) }));
  return standsApart(answer, isChoice ? `,${rest}` : rest, isMarked) ? found : undefined;
}

const separator =
  /^(?:(?<pause>[,;]| ?\.\.\.| \(| (?=because |since ))|(?<heading> ?[:–]| -(?= )| \|))[ *_"'`]{0,4}/;

/** Whether the `rest` of a sentence leaves the `answer` before it standing. */
export function standsApart(answer: string, rest: string, isMarked = false): boolean {
  if (/^ ?(?:[.。!]{1,3}["'*_`)\]]{0,4})?[ \n]?$/.test(rest)) return true;
  const match = separator.exec(rest);
  if (!match || /\?\W{0,6}$/.test(rest)) return false;
  const more = rest.slice(match[0].length).trim();
  const isNumber = /\d$/.test(answer);
  // "4, 5" and "4 (out of 10)" say something else than 4, and so does "Spam: 10%" than spam.
  if ((isNumber || match.groups!.heading) && /^(?:out of |on a |of |\/ ?|[-+.]?\d)/.test(more)) return false;
  if (isNumber && !/^[,;]/.test(rest) && rubricWords.test(more)) return true;
  // A denial only repeats an answer that is one itself, as in "No, not at all".
  const isNegative = denial.test(answer);
  if (!isNegative && foreignDenial.test(more)) return false;
  const qualified = qualifier.exec(more);
  const isOfSomethingElse = match.groups!.pause && /^no (?!way|it\b|this\b)\p{L}/u.test(more);
  if (qualified && !(qualified.groups!.denial && (isNegative || isOfSomethingElse))) return false;
  if (!match.groups!.heading || isNumber || isNegative) return true;
  // The answer may be a heading, whose value can deny it in any language: "Spam: nein".
  return (
    /^(?:yes\b|true\b|it is\W*$)/.test(more) ||
    (more.split(' ').length >= 3 && (!denial.test(more) || (isMarked && !more.includes(answer))))
  );
}

/** Only explains. No reading rests on finding a denial here. */
export function whyNoAnswer(passage: Passage, span: Span, ifNone: UnparsedReason): UnparsedReason {
  const mentions = passage.mentionsIn(span);
  const last = mentions.at(-1);
  if (!last) return ifNone;
  if (mentions.some(({ label }) => label !== last.label)) return 'twoLabels';
  const around = `${passage.before(last.start)} ${passage.after(last.end, passage.sentenceAt(last.start).end)}`;
  if (denial.test(around)) return 'denied';
  if (hedge.test(around)) return 'hedged';
  return /^ ?(?:\/|out of) ?\d/.test(passage.after(last.end)) ? 'otherAnswer' : 'unclear';
}
