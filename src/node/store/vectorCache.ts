import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import type { VectorCache } from '../../core/models/ports';
import { digest } from '../system/digest';
import { readPart } from './lines';
import { makeFolder, writing } from './location';
import { newRunId } from './runStore';

const keyBytes = 16;
const checkBytes = 8;
const bytesAtOnce = 2 ** 22;

const hashOf = (content: string | Uint8Array, bytes: number) =>
  createHash('sha256').update(content).digest().subarray(0, bytes);

/**
 * Vectors of one width, in a file for each process that computed some. An entry is the text's hash, the vector and a
 * checksum of both. A damaged one is skipped. Only where each lies is kept in memory.
 */
function openVectorCache(store: string, folder: string, width: number): VectorCache {
  const checked = keyBytes + 4 * width;
  const entryBytes = checked + checkBytes;
  const places = new Map<string, { file: string; start: number }[]>();
  const note = (key: string, file: string, start: number) =>
    places.set(key, [{ file, start }, ...(places.get(key) ?? [])]);
  const step = entryBytes * Math.ceil(bytesAtOnce / entryBytes);
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    const file = path.join(folder, name);
    for (let start = 0, bytes; (bytes = readPart(file, start, step)).length > 0; start += step)
      for (let at = 0; at + entryBytes <= bytes.length; at += entryBytes)
        note(bytes.toString('hex', at, at + keyBytes), file, start + at);
  }
  const own = path.join(folder, `${newRunId()}.bin`);
  return {
    get(text) {
      const key = hashOf(text, keyBytes);
      for (const { file, start } of places.get(key.toString('hex')) ?? []) {
        const entry = readPart(file, start, entryBytes);
        if (
          key.equals(entry.subarray(0, keyBytes)) &&
          hashOf(entry.subarray(0, checked), checkBytes).equals(entry.subarray(checked))
        )
          return new Float32Array(new Uint8Array(entry.subarray(keyBytes, checked)).buffer);
      }
      return undefined;
    },
    put(entries) {
      const end = statSync(own, { throwIfNoEntry: false })?.size ?? 0;
      const parts = entries.flatMap(([text, vector], i) => {
        const key = hashOf(text, keyBytes);
        note(key.toString('hex'), own, end + i * entryBytes);
        const content = Buffer.concat([
          key,
          new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength),
        ]);
        return [content, hashOf(content, checkBytes)];
      });
      writing(store, () => {
        makeFolder(store, folder);
        appendFileSync(own, Buffer.concat(parts));
      });
    },
  };
}

/** The numbers in a sentence embedding. */
export const embeddingWidth = 384;

export function openEmbeddingCache(store: string, revision: string, width: number): VectorCache {
  return openVectorCache(store, path.join(store, 'embeddings', revision), width);
}

/** `scope` is everything but a row's messages that can change its states. */
export function openStateCache(store: string, scope: unknown, width: number): VectorCache {
  return openVectorCache(store, path.join(store, 'states', digest([scope, width])), width);
}
