import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { assay } from './cli';
import { startMockServer, type Script } from './mockServer';
import { promptText, reviews } from './prompts';
import { scratchFolder } from './scratch';
import { rightly } from './served';

interface Setup {
  settings?: string;
  body?: string;
  /** More lines of front matter. */
  inputs?: string;
  script?: Script;
}

/** A folder with `p.prompty` and `gold.csv`, whose model is a mock server that calls a "nice" text good. */
export async function servedFolder(
  files: Record<string, string | Uint8Array>,
  { settings = 'data: gold.csv', body, inputs = '', script = ({ said }) => rightly(said) }: Setup = {},
) {
  const mock = await startMockServer(script);
  onTestFinished(() => mock.close());
  const prompt = promptText(settings, body, `{ id: m, url: "${mock.url}" }\n${inputs}`);
  const folder = scratchFolder({ 'p.prompty': prompt, 'gold.csv': reviews, ...files });
  const env = { ASSAY_CACHE: scratchFolder() };
  const run = (...args: string[]) => assay(folder, args, env);
  return {
    folder,
    env,
    run,
    at: (name: string) => path.join(folder, name),
    said: () => mock.requests.map(({ said }) => said).sort(),
    label: (data: string, out: string, ...more: string[]) =>
      run('label', 'p.prompty', '--data', data, '--out', out, ...more),
    read: (name: string) => readFileSync(path.join(folder, name), 'utf8'),
  };
}

export const refusal = (message: string | RegExp, status = 2) => ({
  status,
  stderr: expect.stringMatching(message) as string,
});
