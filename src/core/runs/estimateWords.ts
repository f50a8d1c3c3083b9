import { sum } from 'd3-array';
import { count, duration } from '../format';
import { describePrice, dollars } from './cost';
import {
  totalAmounts,
  totalCost,
  type Amounts,
  type Basis,
  type CostEstimate,
  type Estimate,
  type RunEstimate,
  type Unknown,
} from './estimate';

// An estimate in the words that the terminal and the editor's dialog both use.

const aboutUnknowns: Record<Unknown, string> = {
  download: 'A model has yet to be downloaded. The time for that is not estimated.',
  training: 'The time for training a readout or a baseline is not estimated.',
  nearestExamples:
    "Some rows' nearest examples are not known until their texts are embedded. Those rows count as new, with other examples in their place.",
};

/** More digits would claim more than is known. */
export const roughly = (amount: number): string => count(Math.round(Number(amount.toPrecision(2))));

/** A line for each figure that applies, and then what they rest on. */
export function describeEstimate({ runs, failures }: Estimate): string {
  const total = totalAmounts(runs);
  const { rows, cachedRows, requests, requestsAtMost, localPrompts } = total;
  const hasServer = runs.some(({ server }) => server);
  const forFitting = (some: RunEstimate[]) => {
    const amount = sum(some, (run) => run.forFitting);
    return amount ? `, of which ${count(amount)} for learning or fitting` : '';
  };
  const retries =
    requestsAtMost > requests ? `, or up to ${count(requestsAtMost)} if lists come back wrong` : '';
  const figures = [
    `Rows: ${count(rows)}${cachedRows ? `, of which ${count(cachedRows)} from the cache` : ''}`,
    hasServer && `Requests: ${count(requests)}${forFitting(runs.filter(({ server }) => server))}${retries}`,
    localPrompts > 0 &&
      `Prompts for a local model: ${count(localPrompts)}${forFitting(runs.filter(({ server }) => !server))}`,
    requests > 0 && `Estimated tokens: ${describeTokens(total)}`,
    requests + localPrompts > 0 && `Estimated time: ${describeTime(total)}`,
    requests > 0 && `Estimated cost: ${describeTotalCost(runs)}`,
  ];
  const notes = [
    ...(requests + localPrompts === 0 && runs.length ? ['No row needs a model to be asked.'] : []),
    ...notesOn(runs),
    ...failures.map(({ name, reason }) => `This leaves out ${name}, which would fail: ${reason}`),
  ];
  return [figures.filter(Boolean), notes]
    .map((lines) => lines.join('\n'))
    .join('\n\n')
    .trim();
}

function describeTokens({ promptTokens, replyTokens, replyTokensAtMost }: Amounts): string {
  const limit = `at most ${count(replyTokensAtMost)}`;
  const replies = replyTokens === null ? `${limit} out` : `about ${roughly(replyTokens)} out (${limit})`;
  return `about ${roughly(promptTokens)} in, and ${replies}`;
}

export function describeTime({ seconds, secondsAtLeast }: Amounts): string {
  if (seconds !== null) return `about ${duration(seconds)}`;
  return secondsAtLeast ? `at least ${duration(secondsAtLeast)}` : 'not known';
}

/** As in "about $0.12", or "$0.10 to $0.90" while the replies' length is not known. */
export function describeCostEstimate({ ofPrompts, estimate, ceiling }: CostEstimate): string {
  if (ceiling === 0) return dollars(0);
  return estimate === null ? `${dollars(ofPrompts)} to ${dollars(ceiling)}` : `about ${dollars(estimate)}`;
}

function describeTotalCost(runs: RunEstimate[]): string {
  const asking = runs.filter(({ requests }) => requests > 0);
  const unpriced = sum(asking, ({ cost, requests }) => (cost ? 0 : requests));
  if (asking.every(({ cost }) => !cost)) return 'not known without model.price';
  const cost = totalCost(runs);
  const range =
    cost.estimate === null ? ", by the replies' length" : `, and ${dollars(cost.ceiling)} at the worst`;
  const rest = unpriced ? `. That leaves out ${count(unpriced, 'request')} with no model.price` : '';
  return `${describeCostEstimate(cost)}${cost.ceiling ? range : ''}${rest}`;
}

/** What the figures rest on, and what they leave out. */
export function notesOn(runs: RunEstimate[]): string[] {
  const asking = runs.filter(({ requests }) => requests > 0);
  const prices = new Set(asking.flatMap(({ server }) => (server?.price ? describePrice(server.price) : [])));
  const unmeasured = [
    ...(asking.some(({ replyTokens }) => replyTokens === null) ? ["the replies' length"] : []),
    ...(runs.some(({ seconds }) => seconds === null) ? ['the speed'] : []),
  ];
  return [
    prices.size === 1 && `The price is ${[...prices].join()}.`,
    asking.some(({ basis }) => basis.promptTokens.length === 0) &&
      "Until a run has a model's own counts, a token is taken to be four bytes of text.",
    describeBasis(runs.map(({ basis }) => basis)),
    unmeasured.length > 0 &&
      `No earlier run shows ${unmeasured.join(' or ')}${runs.length > 1 ? ' for all of these' : ''}. To measure that, evaluate a few rows first.`,
    runs.some(({ server, cachedRows }) => server && cachedRows > 0) &&
      'If a server has changed its model, its cached rows are asked again too.',
    ...new Set(runs.flatMap(({ unknowns }) => unknowns.map((unknown) => aboutUnknowns[unknown]))),
  ].filter((note) => typeof note === 'string');
}

function describeBasis(bases: Basis[]): string | undefined {
  const ids = new Set(
    bases.flatMap((basis) => Object.values(basis).flatMap((used) => used.map(({ runId }) => runId))),
  );
  if (ids.size === 0) return undefined;
  const isBorrowed = bases.some(({ replyTokens, seconds }) =>
    [...replyTokens, ...seconds].some(({ isOfSamePrompt }) => !isOfSamePrompt),
  );
  const source = ids.size === 1 ? `run ${[...ids].join()}` : count(ids.size, 'earlier run');
  return `The estimates use what ${source} measured.${isBorrowed ? " Some of that was with another prompt, so the time and the replies' length may be far off." : ''}`;
}
