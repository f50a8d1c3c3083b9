import { readConfig } from '../../engine/checkpoint/spec';
import { embed, nearestOf } from '../../engine/models/embedder';
import { openVectorCache } from '../store/vectorCache';
import type { Operations } from './protocol';

/** Embeds the texts that are not cached, and ranks the candidates for each query. */
export async function* nearestOperation(
  request: Operations['nearest']['request'],
): AsyncGenerator<Operations['nearest']['update']> {
  const { checkpoint, revision, store, candidates, queries, groupSizes, amount } = request;
  const all = [...new Set([...candidates, ...queries])];
  const cache = openVectorCache(store, revision, readConfig(checkpoint).config.count('hidden_size'), all);
  const missing = all.filter((text) => !cache.get(text));
  let done = 0;
  for await (const vectors of embed(checkpoint, missing)) {
    cache.put(vectors.map(([index, vector]) => [missing[index]!, vector]));
    yield { done: (done += vectors.length), total: missing.length };
  }
  const vectorsOf = (texts: string[]) => texts.map((text) => cache.get(text)!);
  yield { nearest: await nearestOf(vectorsOf(queries), vectorsOf(candidates), groupSizes, amount) };
}
