import path from 'node:path';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { EngineProcess } from '../../src/node/engine/engineProcess';
import { build, collect, referenceModel } from '../support/reference';
import { repository, scratchFolder } from '../support/scratch';

const checkpoint = referenceModel('llama');
const engine = new EngineProcess({
  script: path.join(repository, 'dist', 'engine.js'),
  graceMilliseconds: 60_000,
});
const never = new AbortController().signal;
const request = (rows: number) => ({
  prompts: Array.from({ length: rows }, (_, i) => [{ role: 'user', content: `${i} `.repeat(30) }]),
  typicalPrompts: [],
  answers: ['yes', 'no'],
});
let built: string;

beforeAll(async () => {
  built = await build(checkpoint, 'float32');
});
afterEach(() => engine.stop());

test('stays warm between runs, and after a cancel', async () => {
  await engine.load({ checkpoint, built, provider: 'cpu' }, never);
  const { pid } = engine;
  const expected = await collect(engine.ask('score', request(2), never));

  const controller = new AbortController();
  const updates = engine.ask('score', request(200), controller.signal);
  await updates.next();
  controller.abort();
  await expect(collect(updates)).rejects.toThrow(/abort/);

  await engine.load({ checkpoint, built, provider: 'cpu' }, never);
  expect(await collect(engine.ask('score', request(2), never))).toEqual(expected);
  expect(engine.pid).toBe(pid);
});

test('is killed if it does not answer a cancel', async () => {
  const script = path.join(
    scratchFolder({ 'stuck.js': 'process.on("message", () => { for (;;); });' }),
    'stuck.js',
  );
  const stuck = new EngineProcess({ script });
  const controller = new AbortController();
  const loading = stuck.load({ checkpoint, built, provider: 'cpu' }, controller.signal);
  await vi.waitUntil(() => stuck.pid);
  controller.abort();
  await expect(loading).rejects.toThrow(/abort/);
  await vi.waitUntil(() => stuck.pid === undefined, 30_000);
});

test('says so when it is killed, and starts again', async () => {
  await engine.load({ checkpoint, built, provider: 'cpu' }, never);
  const updates = engine.ask('score', request(1000), never);
  await updates.next();
  process.kill(engine.pid!, 'SIGKILL');
  await expect(collect(updates)).rejects.toThrow(/The engine stopped \(SIGKILL\)\. Finished rows are kept/);
  await engine.load({ checkpoint, built, provider: 'cpu' }, never);
  expect(await collect(engine.ask('score', request(2), never))).toHaveLength(2);
});
