import { readFileSync } from 'node:fs';
import path from 'node:path';
import { buildModel } from '../../src/engine/build/buildModel';
import type { ChatModel } from '../../src/engine/models/chatModel';
import { loadModel } from '../../src/engine/models/load';
import type { Update } from '../../src/engine/models/updates';
import type { ChatMessage } from '../../src/engine/text/chatFormat';
import type { Arithmetic, Weights } from '../../src/engine/weightFormats';
import { repository, scratchFolder } from './scratch';

interface DecoderCase {
  messages: ChatMessage[];
  ids: number[];
  logprobs: number[];
  greedy: number[];
  continuations: Record<string, { ids: number[]; logprob: number }>;
}

export const decoderFamilies = [
  'llama',
  'llama3-rope',
  'mistral',
  'qwen2',
  'qwen3',
  'phi3',
  'phi3-longrope',
  'gemma3',
  'gemma3-v5',
  'granite',
  'smollm3-v5',
] as const;

export const encoderFamilies = ['bert', 'distilbert', 'roberta', 'modernbert', 'modernbert-v5'] as const;

export function referenceModel(name: string): string {
  return path.join(repository, 'test', 'fixtures', 'models', name);
}

interface EncoderCase {
  text: string;
  text_pair?: string;
  ids: number[];
  logits: number[];
}

function casesOf(name: string): unknown {
  return (
    JSON.parse(readFileSync(path.join(referenceModel(name), 'expected.json'), 'utf8')) as { cases: unknown }
  ).cases;
}

export const decoderCases = (name: string) => casesOf(name) as DecoderCase[];
export const encoderCases = (name: string) => casesOf(name) as EncoderCase[];

export function logSoftmax(logits: number[]): number[] {
  const total = Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0));
  return logits.map((logit) => logit - total);
}

export async function build(checkpoint: string, weights: Weights, forGpu = false): Promise<string> {
  const target = scratchFolder();
  for await (const share of buildModel({ checkpoint, weights, target, forGpu }))
    if (share > 1) throw new Error('Over 100%.');
  return target;
}

export async function chatModel(
  checkpoint: string,
  built: string,
  packSize?: number,
  arithmetic?: Arithmetic,
): Promise<ChatModel> {
  return (await loadModel({ checkpoint, built, provider: 'cpu', packSize, arithmetic })) as ChatModel;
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
