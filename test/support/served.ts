import { onTestFinished } from 'vitest';
import { evaluate } from '../../src/core/runner/evaluate';
import { cautionsFor } from '../../src/core/runs/cautions';
import { workOf } from '../../src/core/runs/describe';
import { summarize } from '../../src/core/runs/summary';
import { RunStore } from '../../src/node/store/runStore';
import { startMockServer, type Script } from './mockServer';
import { planOf, type Setup } from './prompts';
import { scratchFolder } from './scratch';
import { quietly, servicesIn } from './services';

export const dataOf = (rows: number) =>
  `text,label\n${Array.from({ length: rows }, (_, i) => `${i % 2 ? 'nice' : 'poor'} ${i},${i % 2 ? 'good' : 'bad'}\n`).join('')}`;
export const rightly = (text: string) => (text.includes('nice') ? 'good' : 'bad');

/** A mock server, and a way to evaluate a prompt on it again and again with one store. */
export async function served(script: Script, setup: Setup = {}) {
  const mock = await startMockServer(script);
  onTestFinished(() => mock.close());
  const store = new RunStore(scratchFolder());
  const run = async (set: string[] = [], options: Partial<typeof quietly> = {}) => {
    mock.requests.length = 0;
    const plan = await planOf({
      data: dataOf(6),
      ...setup,
      set: [`model.url=${mock.url}`, ...(setup.set ?? []), ...set],
    });
    const result = await evaluate(plan, servicesIn(store), { ...quietly, ...options });
    const stored = await store.read(result.header.id);
    const summary = summarize(stored);
    return {
      ...summary,
      ...workOf(stored),
      run: stored,
      cautions: cautionsFor(stored.header, summary.figures, summary.judged),
    };
  };
  return { mock, run, store };
}
