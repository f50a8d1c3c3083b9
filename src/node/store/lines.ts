import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { open } from 'node:fs/promises';

/** A line's bytes. Each is decoded by itself, so that an emoji makes only its own line take two bytes a character. */
export interface Line {
  bytes: Buffer;
  start: number;
  end: number;
  /** It has its line end, so it was written to the last byte. */
  isWhole: boolean;
}

/** Cuts a file's bytes into lines as they come. JSON leaves U+2028 unescaped, so only real line ends may split. */
function lineCutter() {
  const rest: Buffer[] = [];
  const joined = (isWhole: boolean, ...more: Buffer[]): Line => {
    const bytes = Buffer.concat([...rest.splice(0), ...more]);
    return { bytes, start: 0, end: bytes.length, isWhole };
  };
  return {
    cut(bytes: Buffer): Line[] {
      const lines: Line[] = [];
      let start = 0;
      for (let end; (end = bytes.indexOf(10, start)) >= 0; start = end + 1)
        lines.push(start ? { bytes, start, end, isWhole: true } : joined(true, bytes.subarray(0, end)));
      rest.push(bytes.subarray(start));
      return lines;
    },
    finish: (): Line[] => [joined(false)].filter(({ end }) => end > 0),
  };
}

/** A file's lines, some at a time. */
export async function* readLines(file: string, bytesAtOnce = 1 << 20): AsyncGenerator<Line[]> {
  const cutter = lineCutter();
  for await (const bytes of createReadStream(file, { highWaterMark: bytesAtOnce }) as AsyncIterable<Buffer>) {
    const lines = cutter.cut(bytes);
    if (lines.length) yield lines;
  }
  const last = cutter.finish();
  if (last.length) yield last;
}

/** The lines from the byte `start` on, some or none at a time. */
export function* readLinesFrom(file: string, start: number): Generator<Line[], undefined> {
  const cutter = lineCutter();
  const bytesAtOnce = 1 << 16;
  for (let at = start; ; at += bytesAtOnce) {
    const bytes = readPart(file, at, bytesAtOnce);
    const isLast = bytes.length < bytesAtOnce;
    yield [...cutter.cut(bytes), ...(isLast ? cutter.finish() : [])];
    if (isLast) return;
  }
}

/** Shorter than `length` where the file ends. */
export function readPart(file: string, start: number, length: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
  } finally {
    closeSync(descriptor);
  }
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
