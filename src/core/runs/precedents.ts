import { greatest } from 'd3-array';
import type { ModelIdentity } from '../models/identity';
import { followsReasoning, type Measurement } from './measurement';
import type { RunSummary } from './run';

// Which earlier run says the most about work that is still to be done.

export interface Precedent extends Measurement {
  runId: string;
  isOfSamePrompt: boolean;
}

// The time of fewer requests is mostly that of starting.
const fewestForSpeed = 8;
// From here on, a newer run says more than a larger one.
const enoughRequests = 30;

const keyOf = (model: ModelIdentity) => JSON.stringify('base' in model ? model.base : model);
const meanSize = ({ size, requests }: Measurement) => size / requests;

/** All that runs of this model measured. `runs` come the newest first. */
export function precedentsIn(runs: RunSummary[], model: ModelIdentity, promptFile: string): Precedent[] {
  return runs
    .filter(({ header }) => keyOf(header.model) === keyOf(model))
    .flatMap(({ header, ending }) =>
      (ending?.measured ?? []).map((one) => ({
        ...one,
        runId: header.id,
        isOfSamePrompt: header.prompt.file === promptFile,
      })),
    );
}

function bestFor(planned: Measurement, candidates: Precedent[]): Precedent | undefined {
  return greatest(
    candidates,
    ({ way, isOfSamePrompt, requests }) =>
      2 * Number(way === planned.way) + Number(isOfSamePrompt) + Math.min(0.9, requests / enoughRequests),
  );
}

/** Replies that were cut off say nothing about a higher limit, nor long ones about a lower. */
function hasLikeReplies(planned: Measurement, earlier: Measurement): boolean {
  const { way, maxTokens = 0, cutOff, replyTokens, requests } = earlier;
  const longest = replyTokens === null ? maxTokens : replyTokens / requests;
  const limit = planned.maxTokens ?? 0;
  return way === planned.way && (maxTokens === limit || (cutOff === 0 && longest <= limit));
}

export function precedentForPrompts(planned: Measurement, all: Precedent[]): Precedent | undefined {
  return bestFor(
    planned,
    all.filter(({ promptTokens }) => promptTokens),
  );
}

export function precedentForReplies(planned: Measurement, all: Precedent[]): Precedent | undefined {
  return bestFor(
    planned,
    all.filter((one) => one.replyTokens && hasLikeReplies(planned, one)),
  );
}

/** How time grows with a prompt's length, or falls with concurrency, differs by model. So only like work counts. */
export function precedentForSpeed(planned: Measurement, all: Precedent[]): Precedent | undefined {
  // The length of a prompt that holds reasoning is not known yet. The reasoning's own prompt is compared.
  const isAsLong = (one: Measurement) =>
    followsReasoning(planned) || Math.abs(Math.log2(meanSize(one) / meanSize(planned))) <= 1;
  return bestFor(
    planned,
    all.filter(
      (one) =>
        one.requests >= fewestForSpeed &&
        one.pace === planned.pace &&
        hasLikeReplies(planned, one) &&
        isAsLong(one),
    ),
  );
}
