import type { Agent } from 'node:http';
import { getProxyForUrl } from 'proxy-from-env';
import { inputError } from '../core/diagnostics';
import { isLoopback, originOf } from '../core/settings/origins';

/** Loopback is never proxied: rows go there without consent, so they must stay on this machine. */
function proxyAddressFor(origin: string): string | undefined {
  const given = isLoopback(origin) ? '' : getProxyForUrl(origin);
  if (!given) return undefined;
  // The address is not repeated, since it may hold a password.
  if (originOf(given) === undefined)
    throw inputError(
      undefined,
      `The proxy for ${origin} is not an http or https address. Correct HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or add the host to NO_PROXY.`,
    );
  // The library gives a bare "host:port" the target's scheme, where curl takes it for a plain HTTP proxy.
  const isBare = proxyVariables().includes(given.replace(/^https:\/\//, ''));
  return isBare ? given.replace(/^https:/, 'http:') : given;
}

function proxyVariables(): string[] {
  return Object.entries(process.env).flatMap(([name, value]) =>
    /^(https?|all)_proxy$/i.test(name) && value ? value : [],
  );
}

/** For requests to a server, which go through `node:http`. */
export async function proxyFor(origin: string): Promise<Agent | undefined> {
  const address = proxyAddressFor(origin);
  if (address === undefined) return undefined;
  return origin.startsWith('https:')
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(address, { keepAlive: true })
    : new (await import('http-proxy-agent')).HttpProxyAgent(address, { keepAlive: true });
}

/** For downloads, which go through `fetch`. The library is large, so it is loaded only where there is a proxy. */
export async function applyProxyToFetch(): Promise<void> {
  if (proxyVariables().length === 0) return;
  const { Agent, Pool, ProxyAgent, setGlobalDispatcher } = await import('undici');
  const factory = (origin: string | URL, options: object) => {
    const address = proxyAddressFor(String(origin));
    return address === undefined ? new Pool(origin, options) : new ProxyAgent(address);
  };
  setGlobalDispatcher(new Agent({ factory }));
}
