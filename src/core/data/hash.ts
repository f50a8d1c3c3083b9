import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';

const encoder = new TextEncoder();
// Making an array for each short text would take longer than hashing it.
const scratch = new Uint8Array(3 * 4096);

/** 64 bits, in hexadecimal. Row ids and every seeded choice rest on it, so it can never change. */
export function hash(...parts: (string | number)[]): string {
  const text = JSON.stringify(parts);
  const bytes =
    3 * text.length > scratch.length
      ? encoder.encode(text)
      : scratch.subarray(0, encoder.encodeInto(text, scratch).written);
  return bytesToHex(sha256(bytes).slice(0, 8));
}

/** A number from 0 up to 1 that these parts draw. */
export function lotOf(...parts: (string | number)[]): number {
  return parseInt(hash(...parts).slice(0, 12), 16) / 2 ** 48;
}

/** An order in which adding or removing an item does not move the others. */
export function seededOrder<T>(items: readonly T[], seed: string | number, idOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, rank: hash(seed, idOf(item)) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : Number(a.rank > b.rank)))
    .map(({ item }) => item);
}

/** JSON that does not depend on the order of keys. Those that are `ignored` are left out at any depth. */
export function sortedJson(data: unknown, ignored: readonly string[] = []): string {
  return JSON.stringify(data, (key, value: unknown) => {
    if (ignored.includes(key)) return undefined;
    const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
    return isObject ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  });
}
