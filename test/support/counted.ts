import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { sum } from 'd3-array';
import { onTestFinished } from 'vitest';
import { checkEvaluation } from '../../src/api/evaluate';
import { estimateJson } from '../../src/api/estimateJson';
import type { Host } from '../../src/api/host';
import { runOnThisThread } from '../../src/api/planningJobs';
import type { Run } from '../../src/core/runs/run';
import { parseOverride } from '../../src/core/settings/overrides';
import { diskFiles } from '../../src/node/files';
import { RunStore } from '../../src/node/store/runStore';
import { respond, startMockServer, type MockRequest } from './mockServer';
import { promptText } from './prompts';
import { repository, scratchFolder } from './scratch';
import { dataOf, rightly } from './served';
import { quietly, testEngine } from './services';

/** With these, a token in costs a cent, and a token out a dollar. */
export const price = 'price: { input: 10000, output: 1000000 }';

export const listPrompt = 'user:\n{% for row in rows %}{{ row.text }};{% endfor %}';

export function replyTo({ said, body }: MockRequest): string {
  if (said.endsWith(';')) return JSON.stringify(said.split(';').slice(0, -1).map(rightly));
  return rightly(body.messages.map(({ content }) => content).join());
}

/** Every file under a folder, with its size and time. */
export function contentsOf(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => {
    const { size, mtimeMs } = statSync(path.join(folder, name));
    return `${name} ${size} ${mtimeMs}`;
  });
}

function hostIn(folder: string): Host {
  const agree = () => Promise.resolve();
  const keyFor = () => Promise.resolve(undefined);
  return {
    runDatasetJob: (name, request) => runOnThisThread(name, request, diskFiles(folder)),
    storeOf: () => path.join(folder, '.assay'),
    bundleFolder: path.join(repository, 'dist'),
    engine: testEngine(),
    inEngineQueue: (_, job) => job(),
    hubToken: keyFor,
    consent: () => ({
      servers: { keyFor, hasConsent: () => false, requireConsent: agree, requireFileConsent: agree },
      beforeDownload: agree,
    }),
  };
}

interface Project {
  settings?: string;
  body?: string;
  /** By default, the mock server with `price`. */
  model?: string;
  files?: Record<string, string>;
  reply?: (request: MockRequest) => string;
}

/** A prompt on a server whose tokens are three characters long, and the means to estimate it and to evaluate it. */
export async function counted({ settings, body, model, files, reply = replyTo }: Project = {}) {
  const billed: { prompt: number; reply: number }[] = [];
  const mock = await startMockServer((request, response) => {
    const content = reply(request);
    const characters = sum(request.body.messages, (message) => message.content.length);
    const tokens = { prompt: Math.ceil(characters / 3), reply: Math.ceil(content.length / 3) };
    if (request.said !== 'Hello') billed.push(tokens);
    const usage = { prompt_tokens: tokens.prompt, completion_tokens: tokens.reply };
    respond(response, 200, { model: 'm-1', choices: [{ message: { content } }], usage });
    return undefined;
  });
  onTestFinished(() => mock.close());
  const folder = scratchFolder({
    'p.prompty': promptText(settings, body, model ?? `{ id: m, url: "${mock.url}", ${price} }`),
    'data.csv': dataOf(20),
    ...files,
  });
  const host = hostIn(folder);
  const check = (set: string[], { name = 'p.prompty', useCache = true }) => {
    const file = path.join(folder, name);
    const input = { file, text: readFileSync(file, 'utf8'), overrides: set.map(parseOverride) };
    return checkEvaluation({ input, useCache }, host);
  };
  type Options = Parameters<typeof check>[1];
  return {
    mock,
    folder,
    host,
    estimate: async (set: string[] = [], options: Options = {}) =>
      estimateJson(await (await check(set, options)).estimate(quietly)),
    /** Gives the runs as they were stored, and what the server charged for. */
    evaluate: async (set: string[] = [], options: Options = {}) => {
      billed.length = 0;
      const ended: Run[] = [];
      await (await check(set, options)).run({ ...quietly, onRunEnd: (run) => ended.push(run) });
      const store = new RunStore(host.storeOf(folder));
      const runs = await Promise.all(ended.map(({ header }) => store.read(header.id)));
      const [promptTokens, replyTokens] = [sum(billed, (one) => one.prompt), sum(billed, (one) => one.reply)];
      const sent = { requests: billed.length, promptTokens, replyTokens };
      return { runs, run: runs[0]!, sent, bill: promptTokens / 100 + replyTokens };
    },
  };
}
