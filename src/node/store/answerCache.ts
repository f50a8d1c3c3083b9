import { appendFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { AnswerCache } from '../../core/evaluation/ports';
import type { Answer } from '../../core/results/run';
import type { Message } from '../../core/template/messages';
import { digest } from '../digest';
import { parseLine, readLines, type Line } from './lines';
import { makeFolder, writing } from './location';
import { answerSchema } from './runFormat';
import { newRunId } from './runStore';

const entryLine = z.object({ key: z.string(), time: z.number(), answer: answerSchema, check: z.string() });

/**
 * `scope` is everything but the messages that can change an answer. Its folder has a file for each time that it was
 * opened and written to, so no two processes share one. The newest entry wins, and a damaged one is skipped.
 */
export async function openAnswerCache(store: string, scope: unknown): Promise<AnswerCache> {
  const folder = path.join(store, 'answers', digest(scope));
  const entries = new Map<string, { time: number; answer: Answer }>();
  const take = (line: Line) => {
    const stored = parseLine(line);
    const entry = entryLine.safeParse(stored).data;
    // The answer as it was written, since the schema puts its keys in an order of its own.
    if (!entry || entry.check !== checkOf(entry.key, (stored as { answer: unknown }).answer)) return;
    if (entry.time >= (entries.get(entry.key)?.time ?? 0)) entries.set(entry.key, entry);
  };
  // What cannot be read, or is cleared meanwhile, is computed again.
  for (const name of await readdir(folder).catch(() => [])) {
    try {
      for await (const lines of readLines(path.join(folder, name))) lines.forEach(take);
    } catch {
      continue;
    }
  }

  const file = path.join(folder, `${newRunId()}.jsonl`);
  return {
    get: (messages, number) => entries.get(keyOf(messages, number))?.answer,
    put(added) {
      if (added.length === 0) return;
      const lines = added.map(({ messages, number, answer }) => {
        const key = keyOf(messages, number);
        const entry = { key, time: Date.now(), answer, check: checkOf(key, answer) };
        entries.set(key, entry);
        return `${JSON.stringify(entry)}\n`;
      });
      writing(store, () => {
        makeFolder(store, folder);
        appendFileSync(file, lines.join(''));
      });
    },
  };
}

function keyOf(messages: Message[], sample: number | undefined): string {
  return digest(sample === undefined ? messages : [messages, sample]);
}

function checkOf(key: string, answer: unknown): string {
  return digest([key, answer]).slice(0, 8);
}
