import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** 64 bits, in hexadecimal. Row ids and every seeded choice rest on it, so it can never change. */
export function hash(...parts: (string | number)[]): string {
  return bytesToHex(sha256(utf8ToBytes(JSON.stringify(parts))).subarray(0, 8));
}

/** An order in which adding or removing an item does not move the others. */
export function seededOrder<T>(items: readonly T[], seed: string | number, idOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, rank: hash(seed, idOf(item)) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : Number(a.rank > b.rank)))
    .map(({ item }) => item);
}
