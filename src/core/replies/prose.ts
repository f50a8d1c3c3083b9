import { literalPattern } from '../names';
import type { Span } from '../source';
import { anyOf, denial, hedge, secondThought } from './english';
import type { Passage } from './passage';
import type { Found, Statement } from './statement';
import { answerOpening, endOfAnswer, leadingAnswer, standsApart, whyNoAnswer } from './value';

// The forms of a plain statement. A sentence in any other form gives no answer, whatever it may mean.

const conclusion = anyOf('so, thus, therefore, hence, overall, in short, in summary, in conclusion, clearly');
const introduction =
  `(?:(?:.*[,;–] (?:and )?)?${conclusion},? |(?:yes|no|sure|well|okay|ok), |` +
  `${anyOf('based on, given, considering, since, because, after reading, in my, on a')} [^,]{1,150}, ){0,2}`;
const opinion = `(?:i(?: would|'d)? ${anyOf('think, believe, say, conclude')},? (?:that )?)?`;
const modifier =
  anyOf(`given, above, provided, overall, final, correct, right, best, better, appropriate, most appropriate,
  main, predicted, user's, customer's, customer, movie, product, support, text, email`);
const kinds = `message, email, text, review, tweet, post, comment, ticket, request, issue, problem, question, answer,
  response, category, class, label, team, sentiment, tone, intent, rating, score, one`;
// A statement about any other thing, such as "the subject line", may be about only a part of the row.
const wholes =
  anyOf(`${kinds}, submission, passage, document, statement, sentence, phrase, article, content, output, reply,
  summary, solution, essay, claim, query, inquiry, complaint, feedback, headline, sms, verdict, grade, result, choice, option,
  winner, classification, prediction, decision, emotion, topic, language, type, priority, department, transaction, payee, business`);
const thing = `(?:the|this|that|its|my) (?:${wholes}'s )?(?:${modifier} ){0,2}(?:${wholes})(?: "[^"]*")?`;
const subject = `(?:it|this|that|this one|${thing}(?: (?:of|for|(?:expressed |conveyed )?in) ${thing}| here)?)`;
const surely = `(?:${anyOf('clearly, definitely, certainly, obviously, indeed, therefore, thus, plainly, best')} )?`;
const sorted = anyOf(
  'classified, labell?ed, categori[sz]ed, rated, graded, scored, marked, considered, described',
);
const verb = anyOf(
  `(?:is|are) ${surely}(?:about )?, (?:is|should be|would be|can be) ${surely}${sorted} (?:as )?, should be ,
  would be , (?:appears|seems) to be , looks like , belongs (?:to|in) , falls (?:under|into) , should (?:go|be (?:routed|sent|assigned)) to ,
  (?:deserves|gets|earns|expresses|has) `
    .replace(/ ,/g, '[ ],')
    .replace(/ $/, '[ ]'),
);
const judging = anyOf(
  'classify, label, categori[sz]e, rate, grade, score, give, mark, call, consider, assign',
);
const claim =
  `(?:${subject}(?: ${surely}${verb}|'s ${surely})|i(?: would| will|'d|'ll)? ` +
  `(?:${judging} (?:${subject} )?(?:as )?|(?:choose|pick|select|go with) )|(?:answer|label|verdict|grade|score|rating)(?: is|:)? )?`;
const article = '(?:(?:an?|the) )?(?:(?:score|rating|grade) of |(?:label|category|class|option) )?';
const lead = new RegExp(`^(?:[-•>#] ?)*${introduction}${opinion}${claim}${article}$`, 'u');

/** Whether a mention is what its sentence plainly states, as in "This is spam." */
export function isStated(passage: Passage, found: Found, from = 0): boolean {
  const { start, end } = passage.sentenceAt(found.start);
  const before = passage
    .before(found.start, from)
    .replace(/[*_`]|["'([]+$/g, '')
    .replace(/["'([]+$/, '');
  // The gold column's name stands for the row's label.
  const general = passage.vocabulary.goldNames.reduce(
    (text, name) => text.replaceAll(` ${name} `, ' label '),
    before,
  );
  if (!lead.test(general) || isOnAnotherScale(passage, { start, end })) return false;
  // Without a claim, only the answer alone is a statement.
  if (!/\p{L}/u.test(before) && answerOpening(passage, Math.max(from, start)) !== found) return false;
  if (/(?:^|, )(?:an?|the) $/.test(before)) return false;
  const nouns = anyOf([kinds, ...passage.vocabulary.goldNames.map(literalPattern)].join());
  const complement =
    before.trim() === '' && (from === 0 || start > from)
      ? undefined
      : new RegExp(`^ (?:${nouns}|to the (?:query|question|topic)|overall|in (?:tone|sentiment|nature))\\b`);
  const after = passage.after(
    endOfAnswer(passage, found),
    Math.max(end, passage.sentenceAt(found.end - 1).end),
  );
  const rest = (complement ? after.replace(complement, '') : after).replace(/^ (?=as |due to )/, ', ');
  return (
    standsApart(passage.text.slice(found.start, found.end), rest) &&
    !/\b(?:but|unless|if|however|though|although)\b/.test(rest.split(/\b(?:because|since)\b/)[0]!)
  );
}

function isOnAnotherScale(passage: Passage, { start, end }: Span): boolean {
  const text = passage.after(start, end);
  return text.includes('scale') && ![...text].some((_, i) => passage.scales.has(start + i));
}

/** English prose that names one label, states it plainly, and does not take it back. */
export function statedAnswer(passage: Passage, span: Span): Statement {
  const mentions = passage.mentionsIn(span);
  const isOneLabel = mentions.every(({ label }) => label === mentions[0]!.label);
  const found = isOneLabel ? mentions.find((mention) => isStated(passage, mention, span.start)) : undefined;
  const isInDoubt = (other: Found) => {
    const before = passage.before(other.start);
    return other.start > found!.start && (denial.test(before) || hedge.test(before));
  };
  if (!found || mentions.some(isInDoubt)) return { reason: whyNoAnswer(passage, span, 'noLabel') };
  const isContradicted = passage.sentenceStarts.some(
    (start) =>
      start >= found.end &&
      start < span.end &&
      /^(?:however|but|yet|on the other hand)\b/.test(passage.after(start)),
  );
  return isContradicted || hasSecondThoughts(passage, found) ? { reason: 'hedged' } : { found };
}

/** The answer that opens the reply and stands apart, unless a later sentence gives another. */
export function openingAnswer(passage: Passage): Statement | undefined {
  const found = leadingAnswer(passage, { start: 0, end: passage.text.length });
  if (!found) return undefined;
  if (statesAnother(passage, found.label)) return { reason: 'twoLabels' };
  return hasSecondThoughts(passage, found) ? { reason: 'hedged' } : { found };
}

/** Whether a sentence plainly gives another label than this, or a line opens with one. */
export function statesAnother(passage: Passage, label: string): boolean {
  const opensLine = (other: Found) => {
    const line = passage.sentenceAt(other.start);
    return (passage.text[line.start - 1] ?? '\n') === '\n' && leadingAnswer(passage, line) === other;
  };
  return passage.mentions.some(
    (other) => other.label !== label && (isStated(passage, other) || opensLine(other)),
  );
}

function hasSecondThoughts(passage: Passage, found: Found): boolean {
  const isNegative = denial.test(passage.text.slice(found.start, found.end));
  return passage.sentenceStarts.some((start) => {
    if (start < found.end) return false;
    const sentence = passage.after(start, passage.sentenceAt(start).end).trim();
    const [thought] = secondThought.exec(sentence) ?? /^no\W{0,3}$/.exec(sentence) ?? [];
    // "No. It is not." says one thing twice.
    return (
      thought !== undefined && !(isNegative && denial.test(thought) && thought.length === sentence.length)
    );
  });
}
