import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';

/**
 * Exact keys and values of the tokens that prompts begin with, as a `KeyValueStore` orders them. A first token has
 * activations thousands of times the usual size, and every later one attends to it, so rounding it costs the most.
 */
export type Openings = ReadonlyMap<number, Float32Array[]>;

const openingsFile = 'openings.json';

export async function writeOpenings(built: string, openings: Openings): Promise<void> {
  const entries = [...openings].map(([token, arrays]) => [token, arrays.map((array) => [...array])]);
  await writeFile(path.join(built, openingsFile), JSON.stringify(entries));
}

export async function readOpenings(built: string): Promise<Openings> {
  const entries = JSON.parse(await readFile(path.join(built, openingsFile), 'utf8')) as [
    number,
    number[][],
  ][];
  return new Map(entries.map(([token, arrays]) => [token, arrays.map((array) => Float32Array.from(array))]));
}
