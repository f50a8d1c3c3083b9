import { sum } from 'd3-array';
import { count, noValue } from '../format';
import type { Usage } from '../models/answer';
import type { Asking } from '../predictors/kinds/predictorFor';
import type { PricedServer } from '../predictors/server/planServer';
import { isLoopback } from '../settings/origins';
import type { Price } from '../settings/modelSchema';
import type { RunSummary } from './run';

// Money is in US dollars. It is null where the server did not count its tokens, and never 0 for "not known".

interface RunCost {
  price: Price;
  /** For the replies that were not cached. */
  spent: number | null;
  /** The same whether or not the replies were cached. Training rows are left out, since they are paid for once. */
  perThousandRows: number | null;
}

/** What several runs cost together. */
export interface Spending {
  spent: number;
  /** Runs that asked a server, and are not in `spent` because their cost is not known. */
  unknownRuns: number;
}

/** The server that a plan asks, by itself or under a readout. */
export function serverOf({ model }: Pick<Asking, 'model'>): PricedServer | undefined {
  const asked = 'base' in model ? model.base : model;
  return asked && 'url' in asked ? asked : undefined;
}

/** A server with no price is taken for free only if it is on this machine. */
export function mayBePaid(plan: Pick<Asking, 'model'>): boolean {
  const server = serverOf(plan);
  if (!server) return false;
  const { price, url } = server;
  return price ? price.input + price.output > 0 : !isLoopback(new URL(url).origin);
}

export function costOfTokens({ input, output }: Price, promptTokens: number, replyTokens: number): number {
  return (promptTokens * input + replyTokens * output) / 1e6;
}

export function costOfUsage(price: Price, { promptTokens, replyTokens }: Usage): number | null {
  return promptTokens === null || replyTokens === null
    ? null
    : costOfTokens(price, promptTokens, replyTokens);
}

/** At the price that the run was made with. Undefined if it had none, or has not ended. */
export function costOfRun({ header, ending }: RunSummary): RunCost | undefined {
  const { price } = header.settings.model;
  if (!price || !ending) return undefined;
  const { usage, usageOfRows, headline } = ending;
  const ofRows = usageOfRows ? costOfUsage(price, usageOfRows) : null;
  const answered = headline.rows - headline.failed;
  return {
    price,
    spent: usage ? costOfUsage(price, usage) : 0,
    perThousandRows: ofRows === null || answered === 0 ? null : (1000 * ofRows) / answered,
  };
}

/** Undefined if no run has a price. */
export function spendingOf(runs: readonly RunSummary[]): Spending | undefined {
  const costs = runs.map(costOfRun);
  if (!costs.some(Boolean)) return undefined;
  const unknown = runs.filter((run, i) =>
    run.ending?.usage ? (costs[i]?.spent ?? null) === null : mayHaveAsked(run),
  );
  return { spent: sum(costs, (cost) => cost?.spent), unknownRuns: unknown.length };
}

/** For a run with no record of requests. One that was killed has none, nor one that failed on its training rows. */
function mayHaveAsked({ header: { settings }, ending }: RunSummary): boolean {
  return (
    settings.model.url !== undefined &&
    (!ending || (settings.learn !== undefined && ending.headline.rows === 0))
  );
}

/** In cents, or with two digits that count if that is finer. A small cost is never shown as nothing. */
export function dollars(amount: number | null): string {
  if (amount === null) return noValue;
  if (amount === 0) return '$0';
  const decimals = Math.min(20, Math.max(2, 1 - Math.floor(Math.log10(Number(amount.toPrecision(2))))));
  const [whole, fraction] = amount.toFixed(decimals).split('.');
  return `$${count(Number(whole))}.${fraction!}`;
}

/** As in "$0.15 in and $0.60 out for a million tokens". No digit of it is rounded away. */
export function describePrice({ input, output }: Price): string {
  const exactly = (amount: number) => `$${Number(amount.toFixed(2)) === amount ? amount.toFixed(2) : amount}`;
  return `${exactly(input)} in and ${exactly(output)} out for a million tokens`;
}

/** Undefined without a price. */
export function describeCost(run: RunSummary): string | undefined {
  const cost = costOfRun(run);
  if (!cost) return undefined;
  const { price, spent, perThousandRows } = cost;
  if (spent === null)
    return 'Its cost is not known, since the server did not count the tokens of every reply';
  const rate =
    perThousandRows === null ? '' : `, and 1,000 more rows like these would cost ${dollars(perThousandRows)}`;
  return `At ${describePrice(price)}, this run cost ${dollars(spent)}${rate}`;
}

export function describeSpending({ spent, unknownRuns }: Spending): string {
  const others = unknownRuns ? ` That leaves out ${count(unknownRuns, 'run')} whose cost is not known.` : '';
  return `These runs cost ${dollars(spent)}, for the replies that were not cached.${others}`;
}
