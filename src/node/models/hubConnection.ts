import { readFile } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { inputError, RunError } from '../../core/diagnostics';
import { duration } from '../../core/format';
import type { Work } from '../../core/work';
import type { ModelLocations } from './locations';

export class NetworkError extends RunError {}

const mostRetries = 5;
// The hub counts requests over five minutes, so this outlasts two of its windows.
const mostSecondsOfWaiting = 610;

/** Makes requests of the hub: with the user's token, and waiting where the hub asks for that. */
export class HubConnection {
  readonly endpoint: string;
  readonly signal: AbortSignal;
  hasSentToken = false;

  /** Without `givenToken`, the one that `hf auth login` saved is used. */
  constructor(
    private readonly locations: ModelLocations,
    private readonly givenToken: string | undefined,
    private readonly work: Work,
  ) {
    this.endpoint = locations.endpoint;
    this.signal = work.signal;
  }

  get host(): string {
    return new URL(this.endpoint).host;
  }

  /** `timeout` is in milliseconds, for each attempt. */
  async fetch(url: string | URL, headers: Record<string, string>, timeout?: number): Promise<Response> {
    // A listing names its own next page, which could be anywhere. On a redirect, fetch drops the token by itself.
    const token = new URL(url).origin === new URL(this.endpoint).origin ? await this.token() : undefined;
    if (token) this.hasSentToken = true;
    let waited = 0;
    for (let retries = 0; ; retries++) {
      const response = await fetch(url, {
        headers: { ...headers, ...(token && { authorization: `Bearer ${token}` }) },
        signal: timeout ? AbortSignal.any([this.signal, timeoutSignal(timeout)]) : this.signal,
      });
      if (response.status !== 429) return response;
      await response.body?.cancel();
      const seconds = secondsToWait(response.headers) ?? 2 ** retries;
      if (retries === mostRetries || (waited += seconds) > mostSecondsOfWaiting)
        throw this.limitError(seconds);
      await this.wait(seconds);
    }
  }

  private async wait(seconds: number): Promise<void> {
    for (let left = seconds; left > 0; left--) {
      this.work.onActivity({ title: `${this.host} is limiting requests. Trying again in ${duration(left)}` });
      await setTimeout(1000, undefined, { signal: this.signal });
    }
  }

  private limitError(seconds: number): NetworkError {
    const when = seconds > 60 ? `in ${duration(seconds)}` : 'in a few minutes';
    const remedy = this.hasSentToken
      ? ''
      : ' A token raises the limit: run "hf auth login", or set HF_TOKEN.';
    return new NetworkError(
      `${this.host} is limiting requests (HTTP 429). Try again ${when}: a download continues where it stopped.${remedy}`,
    );
  }

  private async token(): Promise<string | undefined> {
    const { tokenFile } = this.locations;
    const token = this.givenToken ?? (tokenFile && (await savedToken(tokenFile)));
    // fetch would quote such a token in its own error.
    if (token && !/^[!-~]+$/.test(token)) {
      throw inputError(
        undefined,
        this.givenToken === undefined
          ? `${tokenFile!} does not hold a Hugging Face token. Run "hf auth login" again, or delete the file.`
          : 'HF_TOKEN has a space, a line break or an accented letter in it. Correct it.',
      );
    }
    return token;
  }
}

async function savedToken(file: string): Promise<string | undefined> {
  try {
    return (await readFile(file, 'utf8')).trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw inputError(
      undefined,
      `The Hugging Face token in ${file} cannot be read (${String(code)}). Make it readable, or set HF_HUB_DISABLE_IMPLICIT_TOKEN=1 to do without it.`,
    );
  }
}

/** The hub's RateLimit header is like `"api";r=0;t=55`: no requests remain for 55 seconds. Retry-After is seconds or a date. */
function secondsToWait(headers: Headers): number | undefined {
  const untilReset = Number(/\br\s*=\s*0\s*;\s*t\s*=\s*(\d+)/.exec(headers.get('ratelimit') ?? '')?.[1]);
  const retryAfter = headers.get('retry-after') ?? '';
  const asked = /^[\d.]+$/.test(retryAfter)
    ? Number(retryAfter)
    : (Date.parse(retryAfter) - Date.now()) / 1000;
  const waits = [untilReset, asked].filter((seconds) => seconds >= 0);
  return waits.length ? Math.ceil(Math.max(...waits)) : undefined;
}

/** Inside `AbortSignal.any`, Node 20 may collect a timeout that has no listener, and it then never fires. */
function timeoutSignal(milliseconds: number): AbortSignal {
  const signal = AbortSignal.timeout(milliseconds);
  signal.addEventListener('abort', () => undefined);
  return signal;
}
