import { sum } from 'd3-array';
import { isLoopback } from '../settings/origins';
import type { Estimate } from './estimate';

// With no price to go by, this many requests to another machine may be a bill.
const manyRequests = 1000;

/** Whether to ask the user first. Until the replies' length is known, the worst case counts. */
export function isLargeCost({ runs }: Estimate, mostDollars: number): boolean {
  const known = sum(runs, (run) => run.cost?.estimate ?? run.cost?.ceiling);
  const unpriced = runs.filter(
    ({ cost, server }) => !cost && server && !isLoopback(new URL(server.url).origin),
  );
  return known > mostDollars || sum(unpriced, ({ requests }) => requests) >= manyRequests;
}
