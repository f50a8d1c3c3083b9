import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { filesIn } from '../../src/node/models/checkpointFiles';

export const commit = 'c0ffee'.padEnd(40, '0');
const commitOfMain = 'ba5e'.padEnd(40, '0');

/** Serves a checkpoint folder on loopback as the model `id`, through the routes that Assay uses. */
export async function startMockHub(folder: string, id = 'test/tiny') {
  const files = new Map(
    filesIn(folder)
      .filter((name) => name !== 'onnx')
      .map((name) => [name, readFileSync(path.join(folder, name))]),
  );
  const hub = {
    files,
    /** Each download, as "name" or "name from 100". */
    downloads: [] as string[],
    /** Applied to the next download of weights. */
    fault: undefined as 'cut' | 'corrupt' | undefined,
    /** Makes the model private: without this token, it seems not to exist. */
    token: undefined as string | undefined,
    /** Makes the model gated: anybody can list its files, and downloading them takes this token. */
    gate: undefined as string | undefined,
    /** With this, `files` are those of a pull request, and the branch has a commit of its own. */
    pullRequest: undefined as { num: number; author: string; filesOfMain: Map<string, Buffer> } | undefined,
    requests: [] as { url: string; authorization: string | undefined }[],
    /** Each answers one request whose address contains `part`, in place of the usual answer. */
    interruptions: [] as { part: string; status: number; headers: Record<string, string>; body?: string }[],
  };
  const entry = ([name, bytes]: [string, Buffer]) => ({
    type: 'file',
    path: name,
    size: bytes.length,
    oid: createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'),
    lfs: name.endsWith('.safetensors')
      ? { oid: createHash('sha256').update(bytes).digest('hex') }
      : undefined,
  });

  const server = createServer(({ url = '', headers }, response) => {
    const json = (value: unknown) =>
      response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
    const name = new RegExp(`^/${id}/resolve/(?:${commit}|${commitOfMain})/(.+)`).exec(url)?.[1] ?? '';
    hub.requests.push({ url, authorization: headers.authorization });
    const interruption = hub.interruptions.find(({ part }) => url.includes(part));
    if (interruption) {
      hub.interruptions.splice(hub.interruptions.indexOf(interruption), 1);
      return void response.writeHead(interruption.status, interruption.headers).end(interruption.body);
    }
    if (hub.token && headers.authorization !== `Bearer ${hub.token}`)
      return void response.writeHead(401).end();
    const { num, author, filesOfMain } = hub.pullRequest ?? {};
    if (url.startsWith(`/api/models/${id}/discussions`) && num)
      return void json({ discussions: [{ num, author: { name: author } }] });
    const older = url.includes(`refs%2Fpr%2F${String(num)}`) ? undefined : filesOfMain;
    if (url.startsWith(`/api/models/${id}/revision/`))
      return void json({ id, sha: older ? commitOfMain : commit });
    const listed = [...(older ?? files)].filter(
      ([file]) => url.includes('recursive=true') || !file.includes('/'),
    );
    if (url.startsWith(`/api/models/${id}/tree/`)) return void json(listed.map(entry));
    if (name && hub.gate && headers.authorization !== `Bearer ${hub.gate}`)
      return void response
        .writeHead(headers.authorization ? 403 : 401, { 'x-error-code': 'GatedRepo' })
        .end();
    if (!files.has(name)) return void response.writeHead(404).end();

    const from = Number(/\d+/.exec(headers.range ?? '0')![0]);
    const body = files.get(name)!.subarray(from);
    const fault = name.endsWith('.safetensors') ? hub.fault : undefined;
    if (fault) hub.fault = undefined;
    hub.downloads.push(from ? `${name} from ${from}` : name);
    response.writeHead(from ? 206 : 200);
    response.end(
      fault === 'cut' ? body.subarray(0, 50_000) : fault === 'corrupt' ? Buffer.from(body).reverse() : body,
    );
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  return Object.assign(hub, {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close().closeAllConnections();
    },
  });
}
