import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Answer } from '../../src/core/models/answer';
import { conclusionOf } from '../../src/core/runs/headline';
import { messagesOf, type Run, type RunRow } from '../../src/core/runs/run';
import { openAnswerCache } from '../../src/node/store/answerCache';
import { storeFor } from '../../src/node/store/location';
import { RunStore } from '../../src/node/store/runStore';
import { planned } from '../support/prompts';
import { scratchFolder } from '../support/scratch';

const answer: Answer = { kind: 'scores', logProbabilities: [-0.25, null] };

const whole = (run: Run) => ({
  ...run,
  rows: run.rows.map((row) => ({ ...row, messages: messagesOf(row) })),
});

async function storedRun() {
  const { plans, folder } = await planned({});
  const store = new RunStore(path.join(folder, '.assay'));
  const rows = ['naïve 😀', 'naïve 😁 \u2028 text', 'naïve 😀'].map((text, i): RunRow => ({
    id: `r${i}`,
    index: i,
    line: i + 2,
    gold: 'good',
    cells: [text, 'good'],
    messages: [{ role: 'user', content: `Judge ${text} now` }],
    answer,
    cached: false,
  }));
  const run: Run = {
    header: {
      ...plans[0]!.header,
      id: 'a-run',
      started: '2026-01-01T00:00:00.000Z',
      model: { kind: 'column', name: 'x' },
    },
    rows,
  };
  run.ending = { status: 'finished', seconds: 1, ...conclusionOf(run) };
  const writer = store.create(run.header);
  writer.append(rows);
  writer.close(run.ending);
  const file = path.join(store.folder, 'runs', 'a-run.jsonl');
  return { store, run, folder, file, bytes: readFileSync(file) };
}

describe('a run', () => {
  test('whose headline came from older rules is listed by the rules of today, and is not rewritten', async () => {
    const { store, run } = await storedRun();
    const reply = (text: string): Answer => ({ kind: 'replies', replies: [{ text, isCutOff: false }] });
    const rows = run.rows.map((row) => ({ ...row, answer: reply('It is not all bad.\nVerdict: good') }));
    const writer = store.create({ ...run.header, id: 'older' });
    writer.append(rows);
    writer.close({ status: 'finished', seconds: 1, headline: { ...run.ending!.headline, accuracy: 0 } });
    const file = path.join(store.folder, 'runs', 'older.jsonl');
    const stored = readFileSync(file);
    const listed = (await store.list()).runs.find(({ header }) => header.id === 'older')!;
    expect([listed, await store.read('older')].map(({ ending }) => ending!.headline.accuracy)).toEqual([
      1, 1,
    ]);
    expect(readFileSync(file)).toEqual(stored);
  });

  test('reads back as it was written, in a store that git ignores', async () => {
    const { store, run } = await storedRun();
    expect(whole(await store.read('a-run'))).toEqual(run);
    expect((await store.list()).runs).toEqual([{ header: run.header, ending: run.ending }]);
    expect(readFileSync(path.join(store.folder, '.gitignore'), 'utf8')).toBe('*\n');
  });

  test('cut at any byte, opens with every whole row before the cut, and as unfinished', async () => {
    const { store, run, file, bytes } = await storedRun();
    const lineEnds = [...bytes.keys()].filter((i) => bytes[i] === 10);
    for (let length = 0; length < bytes.length - 1; length++) {
      writeFileSync(file, bytes.subarray(0, length));
      const lines = lineEnds.filter((end) => end <= length).length;
      if (lines === 0) await expect(store.read('a-run')).rejects.toThrow(/damaged/);
      else
        expect(whole(await store.read('a-run'))).toEqual({
          header: run.header,
          rows: run.rows.slice(0, lines - 1),
        });
    }
  });

  test('with a damaged or missing row is refused, not believed', async () => {
    const { store, file, bytes } = await storedRun();
    const lines = bytes.toString().split('\n');
    writeFileSync(file, lines.with(2, '{"id":').join('\n'));
    await expect(store.read('a-run')).rejects.toThrow(/:3:1: This run is damaged/);
    writeFileSync(file, lines.toSpliced(2, 1).join('\n'));
    await expect(store.read('a-run')).rejects.toThrow(/damaged/);
  });

  test('in a newer format is refused by name, and hides no other', async () => {
    const { store, file, bytes } = await storedRun();
    writeFileSync(file.replace('a-run', 'newer'), bytes.toString().replace('"version":1', '"version":99'));
    const { runs, problems } = await store.list();
    expect(runs).toHaveLength(1);
    expect(problems[0]!.message).toContain('format version 99');
  });

  test('follows its workspace when that is moved', async () => {
    const { folder } = await storedRun();
    renameSync(folder, `${folder}-moved`);
    const { header } = await new RunStore(path.join(`${folder}-moved`, '.assay')).read('a-run');
    expect(header.settings.data.file).toBe(path.join(`${folder}-moved`, 'data.csv'));
  });
});

test('the store is the nearest one at or above the file, else a new one at home', () => {
  const folder = scratchFolder({ 'a/.assay/.gitignore': '' });
  expect(storeFor(path.join(folder, 'a/b/p.prompty'), folder)).toBe(path.join(folder, 'a/.assay'));
  expect(storeFor(path.join(folder, 'c/p.prompty'), folder)).toBe(path.join(folder, '.assay'));
});

describe('the answer cache', () => {
  const messages = [{ role: 'user', content: 'hello' } as const];

  test('gives each writer its own file, and skips an entry that was altered', async () => {
    const store = scratchFolder();
    const [first, second] = [await openAnswerCache(store, 'scope'), await openAnswerCache(store, 'scope')];
    first.put([{ messages, answer }]);
    second.put([{ messages: [], answer }]);
    expect((await openAnswerCache(store, 'scope')).get(messages)).toEqual(answer);
    expect((await openAnswerCache(store, 'other')).get(messages)).toBeUndefined();

    const files = readdirSync(store, { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('.jsonl'),
    );
    expect(files).toHaveLength(2);
    for (const file of files.map((name) => path.join(store, name))) {
      writeFileSync(file, readFileSync(file, 'utf8').replace('-0.25', '-0.75'));
    }
    expect((await openAnswerCache(store, 'scope')).get(messages)).toBeUndefined();
  });
});
