import { readFileSync } from 'node:fs';
import path from 'node:path';
import { buildModel } from '../../src/engine/build';
import { ChatModel, type Update } from '../../src/engine/chatModel';
import { readSpec } from '../../src/engine/checkpoint/spec';
import { openSession } from '../../src/engine/session';
import type { ChatMessage } from '../../src/engine/text/chatTokenizer';
import type { Weights } from '../../src/engine/weights/conversion';
import { repository, scratchFolder } from './scratch';

export interface DecoderCase {
  messages: ChatMessage[];
  ids: number[];
  logprobs: number[];
  greedy: number[];
  continuations: Record<string, { ids: number[]; logprob: number }>;
}

export function referenceModel(name: string): string {
  return path.join(repository, 'test', 'fixtures', 'models', name);
}

export function decoderCases(name: string): DecoderCase[] {
  const file = path.join(referenceModel(name), 'expected.json');
  return (JSON.parse(readFileSync(file, 'utf8')) as { cases: DecoderCase[] }).cases;
}

export async function build(checkpoint: string, weights: Weights): Promise<string> {
  const target = scratchFolder();
  const workerScript = path.join(repository, 'dist', 'weights-worker.js');
  await buildModel({ checkpoint, weights, target }, { workerScript, onProgress: () => undefined });
  return target;
}

export async function chatModel(checkpoint: string, built: string, packSize?: number): Promise<ChatModel> {
  return new ChatModel(checkpoint, readSpec(checkpoint), await openSession(built), packSize);
}

/** Each prompt's value, or the reason that it failed. */
export async function collect<Value>(updates: AsyncIterable<Update<Value>>): Promise<(Value | string)[]> {
  const values: (Value | string)[] = [];
  for await (const update of updates) {
    if (!('results' in update)) continue;
    for (const result of update.results)
      values[result.index] = 'failure' in result ? result.failure : result.value;
  }
  return values;
}

export function largestGap(actual: ArrayLike<number | null>, expected: number[]): number {
  if (actual.length !== expected.length) return Infinity;
  return Math.max(...expected.map((value, i) => Math.abs((actual[i] ?? Infinity) - value)));
}
