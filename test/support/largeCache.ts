import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Answer } from '../../src/core/models/answer';
import type { Message } from '../../src/core/template/messages';
import { digest } from '../../src/node/system/digest';

export const question = (number: number): Message[] => [{ role: 'user', content: `Question ${number}` }];
export const answerTo = (number: number): Answer => ({
  kind: 'scores',
  logProbabilities: [-1 - number, null],
});

/** Fills a scope's folder as the first release did, with no index. Returns the file. */
export function writeReleasedLog(folder: string, entries: number): string {
  const lines = Array.from({ length: entries }, (_, number) => {
    const [key, answer] = [digest(question(number)), answerTo(number)];
    return `${JSON.stringify({ key, time: 1, answer, check: digest([key, answer]).slice(0, 8) })}\n`;
  });
  const file = path.join(folder, '20260101-000000-abcdef.jsonl');
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, lines.join(''));
  return file;
}
