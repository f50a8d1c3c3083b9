import { utimesSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import * as z from 'zod';
import { digest } from '../system/digest';
import { isRunning } from '../system/processes';
import { parseLine, readLastLine, readLines } from './lines';
import { endingLine } from './runFormat';

// Whether a run is still being written. Its first line names the process, which keeps the file's time fresh.

const writerLine = z.object({ writer: z.object({ machine: z.string(), pid: z.int().positive() }) });

const beatInterval = 15_000;
// A process on another machine is known only by the file's time.
const longestSilenceElsewhere = 60_000;
// A process here may have been paused, but in the end its number has gone to another.
const longestSilenceHere = 3_600_000;

export function thisWriter(): z.infer<typeof writerLine>['writer'] {
  return { machine: digest(hostname()).slice(0, 8), pid: process.pid };
}

function setTime(file: string, time: Date): void {
  try {
    utimesSync(file, time, time);
  } catch {
    // The file is gone or cannot be written, which its next row reports.
  }
}

/** Returns what to call when no more will be written. A run that got no ending is then marked as long silent. */
export function keepFresh(file: string): (hasEnding: boolean) => void {
  const timer = setInterval(() => setTime(file, new Date()), beatInterval).unref();
  return (hasEnding) => {
    clearInterval(timer);
    if (!hasEnding) setTime(file, new Date(Date.now() - longestSilenceHere));
  };
}

export async function isBeingWritten(file: string): Promise<boolean> {
  try {
    if (endingLine.safeParse(parseLine(await readLastLine(file))).success) return false;
    const silence = Date.now() - (await stat(file)).mtimeMs;
    for await (const [line] of readLines(file, 65_536)) {
      const writer = writerLine.safeParse(parseLine(line!)).data?.writer;
      if (!writer) return false;
      return writer.machine === thisWriter().machine
        ? silence < longestSilenceHere && isRunning(writer.pid)
        : silence < longestSilenceElsewhere;
    }
    return false;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false;
    throw error;
  }
}
