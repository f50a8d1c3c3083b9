import { createHash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';

/** 128 bits that stand for a JSON value. */
export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}

export async function hashFile(
  file: string,
  signal?: AbortSignal,
  hash = createHash('sha256'),
): Promise<string> {
  for await (const chunk of createReadStream(file, { signal, highWaterMark: 2 ** 20 }))
    hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** As `hashFile` gives it, for what is in memory. */
export function contentDigest(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Changes when a file is written to or replaced. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino].join() : '';
}
