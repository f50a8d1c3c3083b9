import { appendFileSync, existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { parseLine, readLines } from './lines';
import { fromStoredPath, toStoredPath, writing } from './location';

// A stored run is never rewritten, so the store keeps a log of the files and folders that were moved since.

export interface Move {
  from: string;
  to: string;
}

const moveLine = z.object({ at: z.string(), from: z.string(), to: z.string() });
const logOf = (store: string) => path.join(store, 'moves.jsonl');

/** Where a file is after these moves, one of which may be of a folder that holds it. */
export function movedBy(moves: readonly Move[], file: string): string {
  return moves.reduce(
    (now, { from, to }) =>
      now === from || now.startsWith(from + path.sep) ? to + now.slice(from.length) : now,
    file,
  );
}

/** How a prompt or study, which may itself have moved, now names what it named as `written`, if that `isFile`. */
export function pathAfter(
  moves: readonly Move[],
  owner: { before: string; now: string },
  written: string,
  isFile: (file: string) => boolean,
): string {
  const folder = path.dirname(owner.now);
  const target = movedBy(moves, path.resolve(path.dirname(owner.before), written));
  if (path.resolve(folder, written) === target || !isFile(target)) return written;
  if (path.isAbsolute(written)) return target;
  const relative = path.relative(folder, target).replaceAll(path.sep, '/');
  return written.startsWith('./') && !relative.startsWith('../') ? `./${relative}` : relative;
}

export function recordMoves(store: string, moves: readonly Move[]): void {
  const stored = (file: string) => toStoredPath(store, file);
  const at = new Date().toISOString();
  // Each begins a line of its own, even after a write that was cut off.
  const lines = moves.map(
    ({ from, to }) => `\n${JSON.stringify({ at, from: stored(from), to: stored(to) })}`,
  );
  writing(store, () => appendFileSync(logOf(store), `${lines.join('')}\n`));
}

/** The oldest first. */
export async function readMoves(store: string): Promise<(Move & { at: string })[]> {
  const moves = [];
  const absolute = (file: string) => fromStoredPath(store, file);
  if (existsSync(logOf(store)))
    for await (const lines of readLines(logOf(store)))
      for (const line of lines) {
        const { data } = moveLine.safeParse(parseLine(line));
        if (data) moves.push({ at: data.at, from: absolute(data.from), to: absolute(data.to) });
      }
  return moves;
}
