import { expect, test } from 'vitest';
import type { Answer } from '../../src/core/models/answer';
import type { Model } from '../../src/core/models/ports';
import { evaluate } from '../../src/core/runner/evaluate';
import type { Services } from '../../src/core/runner/services';
import { workOf } from '../../src/core/runs/describe';
import type { Run } from '../../src/core/runs/run';
import { RunStore } from '../../src/node/store/runStore';
import { planOf, promptText, reviews, type Setup } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { servicesIn } from '../support/services';

/** A real store, and a model that says "good" to any text with an "e", and fails on "too long". */
function workbench() {
  const store = new RunStore(scratchFolder());
  const seen = { asked: [] as string[], loads: 0 };
  const answerTo = (text: string, count: number): Answer => {
    if (text.includes('too long')) return { kind: 'failed', reason: 'Too long.' };
    const chosen = text.includes('e') ? count - 1 : 0;
    return {
      kind: 'scores',
      logProbabilities: Array.from({ length: count }, (_, i) => (i === chosen ? -0.1 : null)),
    };
  };
  const model: Model = {
    identity: { kind: 'local', name: 'scripted', revision: '1', weights: 'int8', device: 'cpu', engine: 1 },
    load() {
      seen.loads++;
      return Promise.resolve();
    },
    generate() {
      throw new Error('These prompts are scored.');
    },
    async *ask({ prompts, answers }, { signal }) {
      for (const [index, messages] of prompts.entries()) {
        await Promise.resolve();
        signal.throwIfAborted();
        seen.asked.push(messages.at(-1)!.content);
        yield [{ index, answer: answerTo(messages.at(-1)!.content, answers.length) }];
      }
    },
  };
  const services: Services = {
    ...servicesIn(store),
    openModel: () => Promise.resolve(model),
  };
  const run = async (setup: Setup, { useCache = true, cancelAfter = Infinity } = {}) => {
    const controller = new AbortController();
    const onProgress = ({ rows }: Run) => {
      if (rows.length >= cancelAfter) controller.abort();
    };
    seen.asked.length = 0;
    return evaluate(await planOf(setup), services, {
      useCache,
      signal: controller.signal,
      onActivity: () => undefined,
      onProgress,
    });
  };
  return { store, seen, model, run };
}

test('an unchanged run computes nothing, and loads no model', async () => {
  const { run, seen } = workbench();
  const first = await run({});
  const second = await run({});
  expect([workOf(first).computed, workOf(second).computed, seen.loads]).toEqual([4, 0, 1]);
  expect(second.ending!.headline).toEqual(first.ending!.headline);
  expect(workOf(second).rowsPerSecond).toBeNull();
});

test('a corrected label computes nothing, and moves the figures', async () => {
  const { run, seen } = workbench();
  expect((await run({})).ending!.headline.accuracy).toBe(1);
  expect((await run({ data: reviews.replace('film,good', 'film,bad') })).ending!.headline.accuracy).toBe(
    0.75,
  );
  expect(seen.asked).toEqual([]);
});

test('a new row computes one row', async () => {
  const { run, seen } = workbench();
  await run({});
  await run({ data: reviews.replace('\n', '\nfresh,good\n') });
  expect(seen.asked).toEqual(['fresh']);
});

test('other messages, answers or weights are computed, and so is everything without the cache', async () => {
  const { run, model } = workbench();
  await run({});
  const computed = async (...given: Parameters<typeof run>) => workOf(await run(...given)).computed;
  expect(await computed({ prompt: promptText(undefined, '{# note #}user:\n{{ text }}') })).toBe(0);
  expect(await computed({ prompt: promptText(undefined, 'user:\n{{ text }}?') })).toBe(4);
  expect(await computed({ set: ['labels={ bad: No, good: Yes }'] })).toBe(4);
  expect(await computed({}, { useCache: false })).toBe(4);
  Object.assign(model.identity, { weights: 'float32' });
  expect(await computed({})).toBe(4);
});

test('equal prompts are asked once, and each row is judged', async () => {
  const { run, seen } = workbench();
  const { ending } = await run({ data: 'text,label\nsame,good\nsame,bad\n' });
  expect(seen.asked).toEqual(['same']);
  expect(ending!.headline).toMatchObject({ rows: 2, accuracy: 0.5 });
});

test('a failed row is a mistake, and is tried again', async () => {
  const { run, seen } = workbench();
  const setup = { data: `${reviews}too long,bad\n` };
  expect((await run(setup)).ending!.headline).toMatchObject({ rows: 5, failed: 1, accuracy: 0.8 });
  await run(setup);
  expect(seen.asked).toEqual(['too long']);
});

test('a cancelled run is stored as such, and the next one continues it', async () => {
  const { run, store, seen } = workbench();
  await expect(run({}, { cancelAfter: 3 })).rejects.toThrow();
  expect((await store.list()).runs[0]!.ending).toMatchObject({ status: 'cancelled', headline: { rows: 3 } });
  expect((await run({})).ending).toMatchObject({ status: 'finished', headline: { rows: 4 } });
  expect(seen.asked).toHaveLength(1);
});

test("a column in gold's own values goes through relabel, even where those are labels too", async () => {
  const { run } = workbench();
  const judged = (relabel: string) =>
    run({
      data: 'text,guess,label\na,0,0\nb,1,1\nc,2,2\n',
      set: ['model={ column: guess }', `data.relabel=${relabel}`],
    });
  expect((await judged('{ 0: calm, 1: angry, 2: angry }')).ending!.headline.accuracy).toBe(1);
  expect((await judged('{ 0: 1, 1: 2, 2: 3 }')).ending!.headline.accuracy).toBe(1);
});

test('a column is judged with no model', async () => {
  const { run, seen } = workbench();
  const data = 'text,guess,label\na,GOOD,good\nb,good,bad\nc,unsure,bad\nd,bad,bad\n';
  expect((await run({ data, set: ['model={ column: guess }'] })).ending!.headline).toMatchObject({
    rows: 4,
    accuracy: 0.5,
  });
  expect(seen.loads).toBe(0);
});
