import { copyFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { assay, startAssay } from './cli';
import { scratchFolder } from './scratch';

/** Freezes `p.prompty`, and gives a new folder that holds only `p.assay.json` and these files. */
export async function frozenFrom(folder: string, files: Record<string, string> = {}): Promise<string> {
  const { status, stderr } = await assay(folder, ['freeze', 'p.prompty', '--out', 'p.assay.json']);
  expect(status, stderr).toBe(0);
  const elsewhere = scratchFolder(files);
  copyFileSync(path.join(folder, 'p.assay.json'), path.join(elsewhere, 'p.assay.json'));
  return elsewhere;
}

/** Serves `p.assay.json` on a port that the system chooses. */
export async function startServing(folder: string, flags: string[] = [], env?: NodeJS.ProcessEnv) {
  const server = startAssay(folder, ['serve', 'p.assay.json', '--port', '0', ...flags], env);
  onTestFinished(() => void server.child.kill('SIGKILL'));
  await expect
    .poll(() => server.output.stdout || (server.child.exitCode && server.output.stderr), { timeout: 60_000 })
    .toBeTruthy();
  expect(server.output.stdout, server.output.stderr).toMatch(/^http:\/\/\S+:\d+\n/);
  const url = server.output.stdout.trim();
  const post = async (body: unknown, headers = {}) => {
    const response = await fetch(`${url}/classify`, {
      method: 'POST',
      headers,
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    return {
      status: response.status,
      ...((await response.json()) as { rows?: Record<string, unknown>[]; error?: string }),
    };
  };
  return { ...server, url, post };
}
