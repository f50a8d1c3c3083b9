import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { readPart } from './lines';
import { makeFolder, writing } from './location';
import { newRunId } from './runStore';

export interface VectorCache {
  get(text: string): Float32Array | undefined;
  put(entries: [text: string, vector: Float32Array][]): void;
}

const keyBytes = 16;
const checkBytes = 8;

const hashOf = (content: string | Uint8Array, bytes: number) =>
  createHash('sha256').update(content).digest().subarray(0, bytes);

function* entriesIn(file: string, entryBytes: number): Generator<Buffer> {
  const bytesAtOnce = 1000 * entryBytes;
  for (let at = 0; ; at += bytesAtOnce) {
    const bytes = readPart(file, at, bytesAtOnce);
    for (let end = entryBytes; end <= bytes.length; end += entryBytes)
      yield bytes.subarray(end - entryBytes, end);
    if (bytes.length < bytesAtOnce) return;
  }
}

/**
 * Embeddings of one model's revision, in a file for each process that computed some. An entry is the text's hash, the
 * vector and a checksum of both. A damaged one is skipped, and only those of `texts` are kept in memory.
 */
export function openVectorCache(
  store: string,
  revision: string,
  width: number,
  texts: string[],
): VectorCache {
  const folder = path.join(store, 'embeddings', revision);
  const checked = keyBytes + 4 * width;
  const vectors = new Map<string, Float32Array>();
  const wanted = new Set(texts.map((text) => hashOf(text, keyBytes).toString('hex')));
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    for (const entry of entriesIn(path.join(folder, name), checked + checkBytes)) {
      const key = entry.toString('hex', 0, keyBytes);
      if (wanted.has(key) && hashOf(entry.subarray(0, checked), checkBytes).equals(entry.subarray(checked)))
        vectors.set(key, new Float32Array(new Uint8Array(entry.subarray(keyBytes, checked)).buffer));
    }
  }

  const file = path.join(folder, `${newRunId()}.bin`);
  return {
    get: (text) => vectors.get(hashOf(text, keyBytes).toString('hex')),
    put(entries) {
      const parts = entries.flatMap(([text, vector]) => {
        const key = hashOf(text, keyBytes);
        vectors.set(key.toString('hex'), vector);
        const content = Buffer.concat([
          key,
          new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength),
        ]);
        return [content, hashOf(content, checkBytes)];
      });
      writing(store, () => {
        makeFolder(store, folder);
        appendFileSync(file, Buffer.concat(parts));
      });
    },
  };
}
