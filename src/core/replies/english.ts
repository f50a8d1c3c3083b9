// The English that reading a reply knows. All patterns are for plain text, which is in lower case.

/** A choice between the words and phrases of a list with commas. */
export const anyOf = (list: string) => `(?:${list.split(/\s*,\s*/).join('|')})`;

const denials =
  anyOf(`not, no, non, nope, never, none, neither, nor, cannot, false, hardly, unlikely, nothing,
  anything but, far from, rather than, instead of, other than, opposite, wrong, ruled out, rejected, excluded`);
const hedges =
  anyOf(`maybe, perhaps, possibly, probably, likely, potentially, partly, partially, partial, mostly,
  somewhat, almost, nearly, barely, slightly, borderline, arguably, sort of, kind of, in part, half, might, may, could,
  if, unless, whether, or, unsure, unclear, uncertain, doubt, doubtful`);

export const denial = new RegExp(`\\b${denials}\\b|n't\\b`);
export const hedge = new RegExp(`\\b${hedges}\\b`);

/** Opens what follows an answer and takes it back, as in "Spam, not really" and "Correct (partly)". */
export const qualifier = new RegExp(
  `^(?:${anyOf('but, well, though, although, only, just, definitely, certainly, absolutely, very, highly')},? ){0,2}` +
    `(?:(?<denial>${denials}|i (?:do not|don't) think|i think not|(?:it|this) (?:is not|isn't|'s not)(?= ?(?:[.!]|$)))|(?:i )?${hedges})\\b`,
);

/** The commonest denials of other languages, where one follows an answer. */
export const foreignDenial =
  /^(?:(?:nicht|nein|keine?|pas|na\u0303o|niet|nee|nie|ikke|inte|не|нет)(?!\p{L})|不是|不对|不算|并非|ではな|아니)/u;

/** Opens a rubric's words for a grade, as in "3 (Partially correct)" and "1 - Not helpful". */
export const rubricWords = new RegExp(
  `^${anyOf('not, no, partially, partly, partial, mostly, somewhat, slightly, barely, almost, nearly, hardly')} ` +
    `(?:very |at all )?(?!${anyOf('really, sure, certain, quite, exactly, way, a, an, this, that, it, idea, at, very')}\\b)\\p{L}\\D*$`,
  'u',
);

/** The words of labels that a cross or a stop sign agrees with. */
export const negativeLabel =
  /^(?:no|not|fail(?:ed)?|false|wrong|incorrect|irrelevant|invalid|unsafe|reject(?:ed)?)\b/;

/** A heading under which a model that goes on after its answer makes up another row. */
export const rowHeading = new RegExp(
  `\\n[ *#]{0,6}${anyOf('text, input, review, message, tweet, post, email, ticket, sentence, query, question, q, user, example')}(?: \\d{1,3})?\\*{0,2}:`,
  'i',
);

/** Opens a sentence that goes back on an earlier one. */
export const secondThought = new RegExp(
  `^[*_(]{0,3}(?:(?:but|no|hmm+|oh),? )?(?:${anyOf('wait, actually, correction, sorry, on second thoughts?, on reflection, just kidding, scratch that')}\\b|` +
    `(?:or )?(?:maybe )?(?:not|nope|false|not really|(?:it|this|that)(?: is not| isn't|'s not))(?: ?[.!]| ?$))`,
);

/** The names under which a reply gives its verdict, as a heading or a tag. */
export const verdictNames = ['answer', 'label', 'verdict', 'grade', 'score', 'rating'];

/** Words that may stand before such a name without making it another. */
export const verdictQualifiers = anyOf('final, my, the, overall, total, predicted, assigned, chosen, your');

/** The names of fields and headings that stand beside a verdict, and whose values never are one. */
export const asideName = new RegExp(
  `\\b${anyOf(`confidence, certainty, probability, prob, likelihood, reasons?, reasoning, rationale, explanation,
    justification, analysis, thoughts?, thinking, why, notes?, comments?, feedback, evidence, id, index, count, errors, mistakes, issues, text,
    input, question, options, choices, alternatives?, examples?, max, maximum, min, minimum, scale, threshold`)}\\b`,
);
