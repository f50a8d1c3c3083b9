import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { assay } from '../support/cli';
import { startMockServer } from '../support/mockServer';
import { promptText, reviews } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const noProxies = Object.fromEntries(
  ['http', 'https', 'all', 'no']
    .flatMap((kind) => [`${kind}_proxy`, `${kind.toUpperCase()}_PROXY`])
    .map((name) => [name, undefined]),
);

async function mockServer() {
  const mock = await startMockServer(() => 'good');
  onTestFinished(() => mock.close());
  // The mock itself, under an address that Assay does not take for loopback.
  return { ...mock, remoteOrigin: mock.origin.replace('127.0.0.1', '[::ffff:7f00:1]') };
}

/** A proxy that refuses every tunnel, and keeps the requests for them. */
async function refusingProxy() {
  const tunnels: IncomingMessage[] = [];
  const server = createServer()
    .on('connect', (request: IncomingMessage, socket: Duplex) => {
      tunnels.push(request);
      socket.on('error', () => undefined).end('HTTP/1.1 407 Who\r\ncontent-length: 0\r\n\r\n');
    })
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, tunnels };
}

function evaluateWith(model: string, flags: string[], env: NodeJS.ProcessEnv) {
  const folder = scratchFolder({ 'p.prompty': promptText(undefined, undefined, model), 'data.csv': reviews });
  return assay(folder, ['eval', 'p.prompty', ...flags], { ...noProxies, ...env });
}

const evaluateAt = (origin: string, env: NodeJS.ProcessEnv) =>
  evaluateWith(`{ id: m, url: "${origin}/v1" }`, ['--allow-remote', origin], env);

test.each(['HTTP_PROXY', 'http_proxy'])('%s carries the requests to a server', async (name) => {
  const [server, proxy] = [await mockServer(), await mockServer()];
  const { status } = await evaluateAt(server.remoteOrigin, { [name]: proxy.origin });
  expect([status, server.requests, proxy.requests.map(({ path }) => path)]).toEqual([
    0,
    [],
    Array(4).fill(`${server.remoteOrigin}/v1/chat/completions`),
  ]);
});

test.each([
  ['HTTPS_PROXY', 'http://'],
  ['https_proxy', ''],
])('%s, beginning with %j, is asked for a tunnel, and sees no key', async (name, scheme) => {
  const [server, proxy] = [await mockServer(), await refusingProxy()];
  const origin = server.remoteOrigin.replace('http:', 'https:');
  const { status, stderr } = await evaluateAt(origin, {
    [name]: `${scheme}me:password1@${proxy.host}`,
    ASSAY_API_KEY: 'secret-of-assay',
    ASSAY_API_ORIGIN: origin,
  });
  expect([status, stderr.includes('password1'), proxy.tunnels[0]!.url]).toEqual([
    3,
    false,
    new URL(origin).host,
  ]);
  expect(stderr).toMatch(/The proxy for .* answered HTTP 407/);
  expect(JSON.stringify(proxy.tunnels.map(({ headers }) => headers))).not.toContain('secret');
});

test('loopback, and a host in NO_PROXY, are asked directly', async () => {
  const [server, proxy] = [await mockServer(), await mockServer()];
  await evaluateAt(server.origin, { HTTP_PROXY: proxy.origin });
  expect(server.requests).toHaveLength(4);
  // Without IPv6 this address cannot be reached, so only the proxy's silence is certain.
  const { stderr } = await evaluateAt(server.remoteOrigin, {
    HTTP_PROXY: proxy.origin,
    NO_PROXY: `.example, ${new URL(server.remoteOrigin).hostname}`,
  });
  expect([stderr.includes('Asking'), proxy.requests]).toEqual([true, []]);
});

test('a proxy of another kind is refused by name', async () => {
  const [server, proxy] = [await mockServer(), await refusingProxy()];
  const { status, stderr } = await evaluateAt(server.remoteOrigin, { HTTP_PROXY: `socks5://${proxy.host}` });
  expect([status, stderr]).toEqual([2, expect.stringContaining('not an http or https address')]);
});

test('downloads go through the proxy too', async () => {
  const [hub, proxy] = [await mockServer(), await refusingProxy()];
  const origin = hub.remoteOrigin.replace('http:', 'https:');
  const env = { HF_ENDPOINT: origin, HTTPS_PROXY: `http://${proxy.host}`, ASSAY_CACHE: scratchFolder() };
  const { status } = await evaluateWith('some/model', [], env);
  expect([status, proxy.tunnels[0]?.url]).toEqual([3, new URL(origin).host]);
});
