import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';

/** A line's bytes. Each is decoded by itself, so that an emoji makes only its own line take two bytes a character. */
export interface Line {
  bytes: Buffer;
  start: number;
  end: number;
  /** It has its line end, so it was written to the last byte. */
  isWhole: boolean;
}

/** A file's lines, some at a time. JSON leaves U+2028 unescaped, so only real line ends may split. */
export async function* readLines(file: string, bytesAtOnce = 1 << 20): AsyncGenerator<Line[]> {
  const rest: Buffer[] = [];
  const joined = (isWhole: boolean, ...more: Buffer[]): Line => {
    const bytes = Buffer.concat([...rest.splice(0), ...more]);
    return { bytes, start: 0, end: bytes.length, isWhole };
  };
  for await (const bytes of createReadStream(file, { highWaterMark: bytesAtOnce }) as AsyncIterable<Buffer>) {
    const lines: Line[] = [];
    let start = 0;
    for (let end; (end = bytes.indexOf(10, start)) >= 0; start = end + 1)
      lines.push(start ? { bytes, start, end, isWhole: true } : joined(true, bytes.subarray(0, end)));
    rest.push(bytes.subarray(start));
    if (lines.length) yield lines;
  }
  const last = joined(false);
  if (last.end) yield [last];
}

/** The last line, or its end if it is longer than 64 KiB. */
export async function readLastLine(file: string): Promise<string> {
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    const length = Math.min(size, 65_536);
    const { buffer } = await handle.read(Buffer.alloc(length), 0, length, size - length);
    return buffer.toString().trimEnd().split('\n').at(-1)!;
  } finally {
    await handle.close();
  }
}

/** Undefined if it is not JSON. */
export function parseLine(line: Line | string): unknown {
  try {
    return JSON.parse(typeof line === 'string' ? line : line.bytes.toString('utf8', line.start, line.end));
  } catch {
    return undefined;
  }
}
