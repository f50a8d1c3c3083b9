import type { Label } from '../data/labels';
import type { Reply } from '../models/answer';
import { denial } from './english';
import { plainOf } from './plainText';
import type { Found } from './statement';

// Such a token may begin an answer, as "I" does "Irrelevant", or a sentence.
const shortWords = new Set(
  'a an as at be by do go he hi i if in is it me my no of oh ok on or so to up us we'.split(' '),
);
// How servers show a token that holds part of a character.
const partOfCharacter = /^\s*(bytes:|\\x[\da-f]{2}|<0x[\da-f]{2}>|\ufffd)/i;
const mostDoubtfulShare = 0.01;

const formOf = (text: string) =>
  plainOf(text)
    .text.replace(/^[\s"'`*_]+|[\s"'`*_.,]+$/g, '')
    .replaceAll('_', ' ');

/**
 * Each label's probability, from what else the server could have written where the answer begins. Undefined if it
 * did not say, or if what it said does not settle them.
 */
export function tokenWeigher(labels: readonly Label[]): (reply: Reply, found: Found) => number[] | undefined {
  const answers = labels.map((label) => label.answers.map(formOf));
  const labelsWith = (fits: (answer: string) => boolean) =>
    [...answers.keys()].filter((label) => answers[label]!.some(fits));
  // Tokenizers join a space to a Latin letter, but often not to a digit or to another script.
  const labelsAfterBareSpace = labelsWith((answer) => !/^[a-z]/.test(answer));
  const labelsInParts = labelsWith((answer) => !/^[ -~]/.test(answer));

  /** The labels that a token may begin. It `isSure` if it is unlikely to begin anything else. */
  const ownersOf = (token: string, isWritten: boolean) => {
    if (token === '' || partOfCharacter.test(token)) return { owners: labelsInParts, isSure: false };
    if (token === ' ') return { owners: labelsAfterBareSpace, isSure: false };
    const form = formOf(token);
    const begun = form === '' ? [] : labelsWith((answer) => answer.startsWith(form));
    if (begun.length === 0) {
      const bare = formOf(form.replace(/^[([{]+|[)\]}!:;]+$/g, ''));
      return { owners: bare === '' ? [] : labelsWith((answer) => answer === bare), isSure: true };
    }
    // "no" is the label "no", and not the beginning of "none", which has a token of its own.
    const named = shortWords.has(form) ? labelsWith((answer) => answer.split(' ', 1)[0] === form) : [];
    return named.length
      ? { owners: named, isSure: true }
      : { owners: begun, isSure: isWritten || !shortWords.has(form) };
  };

  return ({ text, choices }, found) => {
    // In `"pass": true`, the choice was made at the value.
    if (/^["'*_ ]{0,4}[:=][\s"'*_]{0,4}(?:true|yes)\b/i.test(text.slice(found.end, found.end + 16)))
      return undefined;
    const choice = choices?.find(({ start, end }) => start <= found.start && found.start < end);
    const top = (choice?.top ?? [])
      .map(([token, logProbability]) => ({ token, probability: Math.exp(logProbability) }))
      .filter(({ probability }) => probability > 0);
    // A lone token says nothing of its rivals, and some servers report it as certain whatever its probability was.
    if (!choice || top.length < 2) return undefined;
    const written = text.slice(choice.start, choice.end);
    const own = labels.findIndex(({ name }) => name === found.label);
    const weights = labels.map(() => 0);
    let doubtful = 0;
    for (const { token, probability } of top) {
      const { owners, isSure } = ownersOf(token, token === written);
      if (owners.length === 1 && isSure) weights[owners[0]!]! += probability;
      // "Not" may go on to deny the label that was written.
      else if (owners.length || denial.test(formOf(token))) doubtful += probability;
    }
    if (weights.every((weight, label) => label === own || weight === 0)) {
      // A rival that is not listed may be as likely as the last token that is.
      const probabilities = top.map(({ probability }) => probability);
      const unlisted = 1 - probabilities.reduce((sum, probability) => sum + probability);
      doubtful += Math.max(0, Math.min(unlisted, ...probabilities));
    }
    return weights[own]! > 0 && doubtful <= mostDoubtfulShare * weights[own]! ? weights : undefined;
  };
}
