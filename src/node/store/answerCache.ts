import { appendFileSync, existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Answer } from '../../core/models/answer';
import type { AnswerCache } from '../../core/models/ports';
import type { Message } from '../../core/template/messages';
import { digest } from '../system/digest';
import { makeFolder, writing } from './location';
import { LogIndex } from './logIndex';
import { answerSchema } from './runFormat';
import { newRunId } from './runStore';

const entryLine = z.object({ key: z.string(), time: z.number(), answer: answerSchema, check: z.string() });

/**
 * `scope` is everything but the messages that can change an answer. Its folder has a file for each time that it was
 * opened and written to, so no two processes share one. The newest entry wins, and a damaged one is skipped.
 */
export async function openAnswerCache(store: string, scope: unknown): Promise<AnswerCache> {
  const folder = path.join(store, 'answers', digest(scope));
  const index = await LogIndex.open(folder);
  let log = `${newRunId()}.jsonl`;
  const get: AnswerCache['get'] = (messages, number, since = 0) => {
    const key = keyOf(messages, number);
    let newest: { time: number; answer: Answer } | undefined;
    for (const stored of index.entriesFor(key)) {
      const entry = entryLine.safeParse(stored).data;
      // The answer as it was written, since the schema puts its keys in an order of its own.
      if (entry?.key !== key || entry.check !== checkOf(key, (stored as { answer: unknown }).answer))
        continue;
      if (entry.time >= (newest?.time ?? since)) newest = entry;
    }
    return newest?.answer;
  };
  return {
    get,
    has: (messages, number) => (get(messages, number)?.kind ?? 'failed') !== 'failed',
    put(added) {
      if (added.length === 0) return;
      const lines = added.map(({ messages, number, answer }) => {
        const key = keyOf(messages, number);
        return `${JSON.stringify({ key, time: Date.now(), answer, check: checkOf(key, answer) })}\n`;
      });
      // The index must not take a log for one of the same name that was cleared meanwhile.
      if (!existsSync(path.join(folder, log))) log = `${newRunId()}.jsonl`;
      writing(store, () => {
        makeFolder(store, folder);
        appendFileSync(path.join(folder, log), lines.join(''));
      });
      index.noteAppended(log);
    },
  };
}

function keyOf(messages: Message[], sample: number | undefined): string {
  return digest(sample === undefined ? messages : [messages, sample]);
}

function checkOf(key: string, answer: unknown): string {
  return digest([key, answer]).slice(0, 8);
}
