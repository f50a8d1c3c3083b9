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
    justification, analysis, thoughts?, thinking, why, notes?, comments?, feedback, evidence, id, index, count, text,
    input, question, options, choices, alternatives?, examples?, max, maximum, min, minimum, scale, threshold`)}\\b`,
);
