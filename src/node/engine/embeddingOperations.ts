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
