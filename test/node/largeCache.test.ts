import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { AnswerCache } from '../../src/core/models/ports';
import { digest } from '../../src/node/system/digest';
import { openAnswerCache } from '../../src/node/store/answerCache';
import { answerTo, question, writeReleasedLog } from '../support/largeCache';
import { scratchFolder } from '../support/scratch';

const size = 5000;
const numbersFrom = (first: number, length: number) => Array.from({ length }, (_, i) => first + i);
const entriesOf = (numbers: number[]) =>
  numbers.map((number) => ({ messages: question(number), answer: answerTo(number) }));
const missingFrom = (cache: AnswerCache, length = size) =>
  numbersFrom(0, length).filter(
    (number) => JSON.stringify(cache.get(question(number))) !== JSON.stringify(answerTo(number)),
  );

async function indexedCache() {
  const store = scratchFolder();
  const folder = path.join(store, 'answers', digest('scope'));
  const log = writeReleasedLog(folder, size);
  const open = () => openAnswerCache(store, 'scope');
  const indexFiles = () =>
    readdirSync(path.join(folder, 'index')).map((name) => path.join(folder, 'index', name));
  const written = readFileSync(log);
  return { first: await open(), open, log, written, folder, indexFiles };
}

test("the first release's cache is used whole and unchanged, and a look-up then parses only its own entry", async () => {
  const { first, open, log, written } = await indexedCache();
  expect(missingFrom(first)).toEqual([]);
  expect(readFileSync(log).equals(written)).toBe(true);
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  const answer = (await open()).get(question(77));
  expect(parse.mock.calls.length).toBeLessThan(5);
  expect(answer).toEqual(answerTo(77));
});

test("writers that merge each other's index files lose nothing, and the newest answer wins", async () => {
  const { first, open, indexFiles } = await indexedCache();
  const [reader, second] = [await open(), await open()];
  for (let turn = 0; turn < 8; turn++)
    (turn % 2 ? first : second).put(entriesOf(numbersFrom(size + 2000 * turn, 2000)));
  expect(missingFrom(reader)).toEqual([]);
  expect(missingFrom(await open(), size + 16_000)).toEqual([]);
  expect(indexFiles().length).toBeLessThan(6);
  first.put([{ messages: question(3), answer: answerTo(4) }]);
  expect((await open()).get(question(3))).toEqual(answerTo(4));
});

test.each<[string, (bytes: Buffer) => Buffer]>([
  ['cut off', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['emptied', () => Buffer.alloc(0)],
  ['altered in its header', (bytes) => bytes.fill(49, 50, 52)],
  ['altered in its middle', (bytes) => bytes.fill(0, 40_000, 41_000)],
])('an index file that was %s is made again', async (_, damage) => {
  const { open, indexFiles } = await indexedCache();
  for (const file of indexFiles()) writeFileSync(file, damage(readFileSync(file)));
  expect(missingFrom(await open())).toEqual([]);
});

test('damage to an indexed log costs only the damaged entries', async () => {
  const { open, log, written } = await indexedCache();
  const lines = written.toString().split('\n');
  writeFileSync(log, lines.with(10, 'rubbish').with(20, lines[20]!.replace('-21', '-99')).join('\n'));
  expect(missingFrom(await open())).toEqual([10, 20]);
});

test('a line that is half written is skipped, and used once it is whole', async () => {
  const { open, log, written, folder } = await indexedCache();
  rmSync(path.join(folder, 'index'), { recursive: true });
  writeFileSync(log, written.subarray(0, -40));
  expect(missingFrom(await open())).toEqual([size - 1]);
  appendFileSync(log, written.subarray(-40));
  expect(missingFrom(await open())).toEqual([]);
});

test('a cache whose index cannot be written is used, and so is one that is cleared during a run', async () => {
  const { first, open, folder } = await indexedCache();
  rmSync(path.join(folder, 'index'), { recursive: true });
  writeFileSync(path.join(folder, 'index'), '');
  expect(missingFrom(await open())).toEqual([]);
  first.put(entriesOf([size]));
  rmSync(folder, { recursive: true });
  first.put(entriesOf(numbersFrom(0, size)));
  expect([missingFrom(first), missingFrom(await open())]).toEqual([[], []]);
});
