import type { IncomingHttpHeaders } from 'node:http';
import { RunError } from '../../core/diagnostics';
import type { ServerModel } from '../../core/models/ports';
import { howToGiveKey } from './access';
import { serviceOf } from './endpoint';

export interface Fault {
  /** `refused` and `forbidden` will be so again, `adapted` will go differently, and the others may pass. */
  kind: 'refused' | 'forbidden' | 'adapted' | 'busy' | 'slow' | 'broken' | 'unreachable';
  message: string;
  /** If it turns out to be the server's fault, and not the row's. */
  remedy?: string;
  /** From Retry-After, in milliseconds. */
  wait?: number;
  /** The request's fields that the server's message names. */
  fields?: string[];
}

interface ErrorResponse {
  status: number;
  headers: IncomingHttpHeaders;
  codes: string[];
  /** The status and the server's message, fit to be shown. */
  said: string;
}

/** What an error means for the run. One that no row can get past is thrown. */
export function faultOf(
  { status, headers, codes, said }: ErrorResponse,
  server: ServerModel,
  hasKey: boolean,
): Fault {
  const { origin } = new URL(server.url);
  const stop = (remedy: string) => new RunError(`${origin} answered ${said}. ${remedy}`);
  const aboutKey = `${hasKey ? 'It may not accept the key.' : 'It needs a key, and Assay has none for this origin.'} ${howToGiveKey(origin)}`;
  if (status === 401) throw stop(aboutKey);
  if (status === 402 || codes.includes('insufficient_quota')) throw stop('The account has no credit left.');
  if (status === 404 || status === 405) throw stop(serviceOf(server).remedyForNotFound(server));
  if (status === 407)
    throw new RunError(
      `The proxy for ${origin} answered ${said}. Put your name and password in its address, as in http://name:password@proxy:8080.`,
    );

  const message = `It answered ${said}.`;
  if (status === 403) return { kind: 'forbidden', message, remedy: aboutKey };
  const wait = waitIn(headers);
  if (status === 429 || (status === 503 && wait !== undefined)) return { kind: 'busy', message, wait };
  return { kind: status >= 500 || status === 408 || status === 409 ? 'broken' : 'refused', message, wait };
}

/** Retry-After holds seconds or a date. OpenAI and Azure also give milliseconds, which are more exact. */
function waitIn(headers: IncomingHttpHeaders): number | undefined {
  const isNumber = (text: unknown) => typeof text === 'string' && /^\d*\.?\d+$/.test(text);
  const milliseconds = [headers['retry-after-ms'], headers['x-ms-retry-after-ms']].find(isNumber);
  if (milliseconds !== undefined) return Number(milliseconds);
  const given = headers['retry-after'] ?? '';
  const wait = isNumber(given) ? 1000 * Number(given) : Date.parse(given) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
