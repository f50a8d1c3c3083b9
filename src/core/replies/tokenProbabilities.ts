import type { Label } from '../data/labels';
import type { Reply } from '../results/run';
import { plainOf } from './plainText';
import type { Found } from './statement';

// A shorter beginning of an answer, such as "I" for "Irrelevant", more likely begins something else.
const shortestBeginning = 3;
const mostAmbiguousShare = 0.01;

/**
 * Each label's probability, from what else the server could have written where the answer begins. Undefined if it
 * did not say, or if that one token does not tell the labels apart.
 */
export function tokenWeigher(labels: readonly Label[]): (reply: Reply, found: Found) => number[] | undefined {
  const formOf = (text: string) =>
    plainOf(text)
      .text.replace(/^[\s"'`*_]+|[\s"'`*_.,]+$/g, '')
      .replaceAll('_', ' ');
  const answers = labels.map((label) => label.answers.map(formOf));
  return ({ text, choices }, found) => {
    const choice = choices?.find(({ start, end }) => start <= found.start && found.start < end);
    if (!choice) return undefined;
    const written = text.slice(choice.start, choice.end);
    const weights = labels.map(() => 0);
    let ambiguous = 0;
    for (const [token, logProbability] of choice.top) {
      const form = formOf(token);
      const counts = (answer: string) =>
        form !== '' &&
        answer.startsWith(form) &&
        (answer === form || token === written || form.length >= shortestBeginning);
      const owners = [...answers.keys()].filter((label) => answers[label]!.some(counts));
      if (owners.length === 1) weights[owners[0]!]! += Math.exp(logProbability);
      else if (owners.length) ambiguous += Math.exp(logProbability);
    }
    const own = weights[labels.findIndex(({ name }) => name === found.label)]!;
    return own > 0 && ambiguous <= mostAmbiguousShare * own ? weights : undefined;
  };
}
