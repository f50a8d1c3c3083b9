import { readConfig } from '../../engine/checkpoint/spec';
import { embed, nearestOf } from '../../engine/models/embedder';
import { openEmbeddingCache } from '../store/vectorCache';
import type { EmbeddingModel, Operations } from './protocol';

/** Embeds the texts that are not cached, and returns the cache. */
export async function* embedMissing({ checkpoint, revision, store }: EmbeddingModel, texts: string[]) {
  const cache = openEmbeddingCache(store, revision, readConfig(checkpoint).config.count('hidden_size'));
  const missing = [...new Set(texts)].filter((text) => !cache.get(text));
  let done = 0;
  for await (const vectors of embed(checkpoint, missing)) {
    cache.put(vectors.map(([index, vector]) => [missing[index]!, vector]));
    yield { done: (done += vectors.length), total: missing.length };
  }
  return cache;
}

/** Ranks the candidates for each query. */
export async function* nearestOperation(
  request: Operations['nearest']['request'],
): AsyncGenerator<Operations['nearest']['update']> {
  const { candidates, queries, groupSizes, amount } = request;
  const cache = yield* embedMissing(request, [...candidates, ...queries]);
  const vectorsOf = (texts: string[]) => texts.map((text) => cache.get(text)!);
  yield { nearest: await nearestOf(vectorsOf(queries), vectorsOf(candidates), groupSizes, amount) };
}

export async function vectorsOf(checkpoint: string, texts: string[]): Promise<Float32Array[]> {
  const all: Float32Array[] = [];
  for await (const vectors of embed(checkpoint, texts))
    for (const [index, vector] of vectors) all[index] = vector;
  return all;
}

let kept: { key: string; vectors: Float32Array[] } | undefined;

/** The candidates' vectors stay in memory for the next request, and the queries' do not. */
export async function nearestOfKept({
  checkpoint,
  candidates,
  queries,
  groupSizes,
  amount,
}: Operations['nearestKept']['request']): Promise<number[][]> {
  const key = JSON.stringify([checkpoint, candidates]);
  if (kept?.key !== key) kept = { key, vectors: await vectorsOf(checkpoint, candidates) };
  return nearestOf(await vectorsOf(checkpoint, queries), kept.vectors, groupSizes, amount);
}
