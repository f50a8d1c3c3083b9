import { literalPattern } from '../names';
import type { Span } from '../source';
import { asideName, denial, hedge, secondThought, verdictNames, verdictQualifiers } from './english';
import type { Passage } from './passage';
import { nameOf } from './plainText';
import { statedAnswer } from './prose';
import type { Found, Statement } from './statement';
import { answerOpening, leadingAnswer, wholeAnswer, whyNoAnswer } from './value';

// Verdicts that a reply marks as such: "Score: 4", <score>4</score>, [[4]], [RESULT] 4 and \boxed{4}.

interface Mark {
  name: string;
  /** From the mark's start to its closing tag or bracket, if it has one. */
  frame: Span;
  value: Span;
  /** It gives a grade on another scale than the labels', or its sentence denies it. */
  isVoid?: boolean;
}

const enclosures = [
  /\[\[(?<value>[^[\]\n]{1,200})\]\]/dg,
  /\\boxed ?\{(?<value>(?:[^{}]|\{[^{}]{0,200}\}){1,200})\}/dg,
];
export const tagPattern =
  /<(?<name>\p{L}[\p{L}\p{N}_-]{0,40})(?: [^<>]{0,100})?>(?<value>[^<]{0,2000})(?<closing><\/\k<name>>)?/dgu;

const spanOf = (match: RegExpExecArray, group?: string): Span => {
  const [start, end] = group ? match.indices!.groups![group]! : [match.index, match.index + match[0].length];
  return { start, end };
};

/** The last marked verdict. Undefined if there is none. */
export function markedVerdict(passage: Passage): Statement | undefined {
  const isScale = passage.vocabulary.top !== undefined;
  const hasDigit = ({ value }: Mark) => /^\W{0,8}\d/.test(passage.after(value.start, value.end));
  const marks = [...enclosedIn(passage), ...tagsIn(passage), ...headingsIn(passage)]
    // Beside labels that are words, a number is a confidence.
    .filter((mark) => isScale || !hasDigit(mark) || passage.mentionsIn(mark.value).length > 0)
    .sort((a, b) => a.value.start - b.value.start);
  // Beside a grade, words under another name are a remark: "Score: 4", and then "Verdict: good enough".
  const graded = marks.findLast(hasDigit);
  const isRemark = (mark: Mark) =>
    isScale &&
    graded &&
    !hasDigit(mark) &&
    mark.name !== graded.name &&
    !/^(score|rating|grade)$/.test(mark.name) &&
    passage.mentionsIn(mark.value).length === 0;
  const last = marks.findLast((mark) => !isRemark(mark));
  return last && readMark(passage, last);
}

function readMark(passage: Passage, { frame, value, isVoid }: Mark): Statement {
  const found =
    wholeAnswer(passage, value) ??
    wholeAnswer(passage, withoutCandidate(passage, value)) ??
    leadingAnswer(passage, value, true) ??
    statedAnswer(passage, value).found;
  if (!found || isVoid) return { reason: whyNoAnswer(passage, value, 'otherAnswer') };
  if (isTakenBack(passage, found)) return { reason: 'twoLabels' };
  // A heading over a list of labels gives none of them.
  const isListed = passage.text.slice(frame.start, found.start).includes('\n') && frame.end <= found.start;
  const next = isListed ? wholeAnswer(passage, passage.sentenceAt(value.end)) : undefined;
  return next && next.label !== found.label ? { reason: 'twoLabels' } : { found, frame };
}

/** As in "Verdict: Response B". */
function withoutCandidate(passage: Passage, { start, end }: Span): Span {
  const [noun = ''] =
    /^[ *_"]{0,4}(?:response|assistant|answer|model|summary) /.exec(passage.after(start, end)) ?? [];
  return { start: start + noun.length, end };
}

/** As by "Wait, it is ham." */
function isTakenBack(passage: Passage, found: Found): boolean {
  const start = passage.sentenceStarts.find(
    (one) => one >= found.end && secondThought.test(passage.after(one)),
  );
  return (
    start !== undefined &&
    passage.mentionsIn({ start, end: Infinity }).some(({ label }) => label !== found.label)
  );
}

function enclosedIn(passage: Passage): Mark[] {
  return enclosures.flatMap((pattern) =>
    [...passage.text.matchAll(pattern)].map((match) => {
      const frame = spanOf(match);
      const wordsBefore = passage
        .before(frame.start)
        .replace(/[ $*"'`]+$/, '')
        .split(' ')
        .slice(-2)
        .join(' ')
        .replace(/ an?$/, '');
      const wordBefore = wordsBefore.split(' ').at(-1)!;
      const outOf = /^ ?(?=(?:\/|out of) ?\d)/.exec(passage.after(frame.end));
      const isVoid =
        (/\p{L}$/u.test(wordBefore) && (denial.test(wordBefore) || hedge.test(wordBefore))) ||
        (outOf !== null && !passage.scales.has(frame.end + outOf[0].length));
      return { name: '', frame, value: spanOf(match, 'value'), isVoid };
    }),
  );
}

function namePattern({ vocabulary }: Passage): string {
  return [...vocabulary.goldNames, ...verdictNames]
    .map((name) => literalPattern(name).replaceAll(' ', '[ _-]?'))
    .join('|');
}

function tagsIn(passage: Passage): Mark[] {
  const isVerdict = new RegExp(`^(?:${verdictQualifiers} ?){0,2}(${namePattern(passage)})$`, 'u');
  return [...passage.text.matchAll(tagPattern)].flatMap((match) => {
    const name = isVerdict.exec(nameOf(match.groups!.name!))?.[1];
    // A tag by itself may be an answer in angle brackets, or hold other tags.
    return name && match.groups!.value!.trim()
      ? { name, frame: spanOf(match), value: spanOf(match, 'value') }
      : [];
  });
}

function headingsIn(passage: Passage): Mark[] {
  const pattern = new RegExp(
    `\\[result\\][*_]{0,2}:?|(?<![\\p{L}\\p{N}]_?)(?<qualifiers>(?:${verdictQualifiers}[ _]){0,3})(?<name>${namePattern(passage)})[*_\`]{0,3}` +
      `(?: ?[([](?<remark>[^()[\\]\\n]{1,80})[)\\]])?[*_\`]{0,3}(?:(?: is)? ?(?<colon>[:=])| ?[-–](?= )|–|(?=\\n))`,
    'gu',
  );
  return [...passage.text.matchAll(pattern)].flatMap((match) => {
    const { name = 'result', qualifiers, remark, colon } = match.groups!;
    const frame = spanOf(match);
    const value = valueAfter(passage, frame.end);
    if (qualifiers === undefined) return { name, frame, value };
    // A dash or a line break also follows these words in ordinary sentences.
    const isHeading =
      opensClause(passage, frame, qualifiers) && (colon ?? answerOpening(passage, value.start));
    return isHeading ? { name, frame, value, isVoid: isAnotherScale(passage, remark) } : [];
  });
}

/** Not so the "answer" of "it lacks the answer: …", or the "score" of "Clarity score: 3". */
function opensClause(passage: Passage, frame: Span, qualifiers: string): boolean {
  const before = passage.before(frame.start).replace(/[ *_`]+$/, '');
  if (/^[^\p{L}]*$|(?:[,;|(\]]|^so|^thus|^therefore)$/u.test(before)) return true;
  if (denial.test(before.slice(-12))) return false;
  const lastWord = passage.written({
    start: frame.start - before.split(' ').at(-1)!.length - 1,
    end: frame.start,
  });
  const startsAnew =
    /^\p{Lu}/u.test(passage.written(frame)) && before.includes(' ') && !/\p{Lu}/u.test(lastWord);
  return startsAnew || (qualifiers.includes('final') && before.includes(' '));
}

/** Whether a heading's remark, as in "Score (0-10)", gives another top than the labels have. */
export function isAnotherScale({ vocabulary: { top } }: Passage, remark = ''): boolean {
  const numbers = remark.match(/\d+/g)?.map(Number);
  return top !== undefined && numbers !== undefined && Math.max(...numbers) !== top;
}

/** A heading's value: the sentence that follows it, on its line or the next, in a code fence or not. */
export function valueAfter(passage: Passage, heading: number): Span {
  const start =
    heading + /^[*_`]{0,2}(?=[ \n]|$)[ \n]?(?:```[a-z]{0,12}\n)?|^/.exec(passage.after(heading))![0].length;
  const last = answerOpening(passage, start)?.end ?? start + 1;
  const end = Math.max(start, passage.sentenceAt(last - 1).end);
  // As in "Score: 4, Confidence: 5".
  const next = /[,;|(] ?([^,;|(:]{1,30}):/.exec(passage.after(last, end));
  return { start, end: next && asideName.test(next[1]!) ? last + next.index : end };
}
