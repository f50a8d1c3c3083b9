import { sum } from 'd3-array';
import type { ModelIdentity } from '../models/identity';
import type { PricedServer } from '../predictors/server/planServer';
import type { Price } from '../settings/modelSchema';
import { costOfTokens } from './cost';
import { reasoningWay, totalOf, usualSizeOfToken, type Measurement } from './measurement';
import { precedentForPrompts, precedentForReplies, precedentForSpeed, type Precedent } from './precedents';

/** What a rehearsal could not know: how long a download or some training takes, or which examples are nearest. */
export type Unknown = 'download' | 'training' | 'nearestExamples';

/** What a plan would ask, counted without asking. */
export interface Rehearsed {
  model: ModelIdentity;
  /** They have no tokens and no time. */
  asked: Measurement[];
  /** How many of those requests are about rows that something is learned or fitted on. */
  forFitting: number;
  cachedRows: number;
  unknowns: Unknown[];
}

/** The figures that add up over runs. Counts are exact, and the rest are estimates. Null is "not known". */
export interface Amounts {
  rows: number;
  cachedRows: number;
  /** To a server. There are more only if lists come back wrong. */
  requests: number;
  requestsAtMost: number;
  /** For a model on this machine. */
  localPrompts: number;
  /** Of the requests or the local prompts. */
  forFitting: number;
  promptTokens: number;
  replyTokens: number | null;
  replyTokensAtMost: number;
  /** Of asking the model, without loading it or training anything. */
  seconds: number | null;
  /** What `model.requestsPerMinute` alone takes. */
  secondsAtLeast: number;
}

/** In dollars. `ceiling` is with every reply at its limit, and every list wrong. */
export interface CostEstimate {
  ofPrompts: number;
  estimate: number | null;
  ceiling: number;
}

/** The runs that a figure was measured in. Without any, the prompts' tokens are by a rule of thumb. */
export type Basis = Record<
  'promptTokens' | 'replyTokens' | 'seconds',
  Pick<Precedent, 'runId' | 'isOfSamePrompt'>[]
>;

export interface RunEstimate extends Amounts {
  /** What tells it from the other runs. */
  name: string;
  model: ModelIdentity;
  server?: { url: string; price?: Price };
  /** Null for requests that have no price. */
  cost: CostEstimate | null;
  basis: Basis;
  unknowns: Unknown[];
}

export interface Estimate {
  runs: RunEstimate[];
  /** A study's runs that would fail before they ask anything. */
  failures: { name: string; reason: string }[];
}

interface Counted {
  name: string;
  rows: number;
  server: PricedServer | undefined;
  expected: Rehearsed;
  /** The most that it can ask. */
  worst: Rehearsed;
}

const requestsIn = (asked: Measurement[]) => sum(asked, ({ requests }) => requests);

export function estimateRun(
  { name, rows, server, expected, worst }: Counted,
  precedents: Precedent[],
): RunEstimate {
  const { model, asked, forFitting, cachedRows, unknowns } = expected;
  const [sent, mostSent] = server ? [asked, worst.asked] : [[], []];
  const basis: Basis = { promptTokens: [], replyTokens: [], seconds: [] };
  const scaled = (
    figure: keyof Basis,
    earlier: Precedent | undefined,
    by: 'size' | 'requests',
    one: Measurement,
  ) => {
    if (!earlier) return null;
    basis[figure].push({ runId: earlier.runId, isOfSamePrompt: earlier.isOfSamePrompt });
    return (earlier[figure]! * one[by]) / earlier[by];
  };
  const repliesTo = (one: Measurement) =>
    scaled('replyTokens', precedentForReplies(one, precedents), 'requests', one);
  const longestRepliesTo = ({ requests, maxTokens = 0 }: Measurement) => requests * maxTokens;
  /** Reasoning is paid for again in the prompt that asks for the answer. */
  const promptTokensOf = (all: Measurement[], replies: typeof repliesTo) =>
    Math.round(
      sum(
        all,
        (one) =>
          (scaled('promptTokens', precedentForPrompts(one, precedents), 'size', one) ??
            one.size / usualSizeOfToken) + (one.way === reasoningWay ? (replies(one) ?? 0) : 0),
      ),
    );

  const requests = requestsIn(sent);
  const promptTokens = promptTokensOf(sent, repliesTo);
  const unrounded = totalOf(sent.map(repliesTo));
  const replyTokens = unrounded && Math.round(unrounded);
  const replyTokensAtMost = sum(mostSent, longestRepliesTo);
  const secondsAtLeast = (Math.max(0, requests - 1) * 60) / (server?.requestsPerMinute ?? Infinity);
  const seconds = totalOf(
    asked.map((one) => scaled('seconds', precedentForSpeed(one, precedents), 'requests', one)),
  );
  const price = requests ? server?.price : { input: 0, output: 0 };
  return {
    name,
    model,
    server: server && { url: server.url, price: server.price },
    rows,
    cachedRows,
    requests,
    requestsAtMost: requestsIn(mostSent),
    localPrompts: server ? 0 : requestsIn(asked),
    forFitting,
    promptTokens,
    replyTokens,
    replyTokensAtMost,
    seconds: seconds === null ? null : Math.max(seconds, secondsAtLeast),
    secondsAtLeast,
    cost: price
      ? {
          ofPrompts: costOfTokens(price, promptTokens, 0),
          estimate: replyTokens === null ? null : costOfTokens(price, promptTokens, replyTokens),
          ceiling: costOfTokens(price, promptTokensOf(mostSent, longestRepliesTo), replyTokensAtMost),
        }
      : null,
    basis,
    unknowns,
  };
}

export function totalAmounts(runs: Amounts[]): Amounts {
  const total = (key: keyof Amounts) => sum(runs, (run) => run[key]);
  return {
    rows: total('rows'),
    cachedRows: total('cachedRows'),
    requests: total('requests'),
    requestsAtMost: total('requestsAtMost'),
    localPrompts: total('localPrompts'),
    forFitting: total('forFitting'),
    promptTokens: total('promptTokens'),
    replyTokens: totalOf(runs.map(({ replyTokens }) => replyTokens)),
    replyTokensAtMost: total('replyTokensAtMost'),
    seconds: totalOf(runs.map(({ seconds }) => seconds)),
    secondsAtLeast: total('secondsAtLeast'),
  };
}

/** Of the runs whose cost is known. */
export function totalCost(runs: RunEstimate[]): CostEstimate {
  const costs = runs.flatMap(({ cost }) => cost ?? []);
  return {
    ofPrompts: sum(costs, ({ ofPrompts }) => ofPrompts),
    estimate: totalOf(costs.map(({ estimate }) => estimate)),
    ceiling: sum(costs, ({ ceiling }) => ceiling),
  };
}
