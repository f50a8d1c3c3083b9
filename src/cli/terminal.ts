import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import path from 'node:path';
import { replaceControls, withUnicodeEscapes } from '../core/controlCharacters';
import { formatDiagnostic, type Diagnostic } from '../core/diagnostics';
import { describeDataset, type Listed } from '../core/runs/listing';

export const exitStatus = { done: 0, gateMissed: 1, badInput: 2, unfinished: 3 } as const;

/** As in "data/tickets.csv (lang: en)". */
export function showDataset(run: Listed): string {
  return describeDataset(run, showPath(run.settings.data.file));
}

export function showPath(file: string): string {
  const relative = path.relative('.', file);
  return relative.startsWith(`..${path.sep}..${path.sep}`) ? file : relative;
}

/** Users' text must not move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return replaceControls(text, () => '\uFFFD');
}

let isOutputLost = false;

/** A reader such as `head` may leave before everything is printed. Any other fault means that results are missing. */
export function noteOutputError({ code, message }: NodeJS.ErrnoException): void {
  if (code === 'EPIPE' || isOutputLost) return;
  isOutputLost = true;
  warn(`The output cannot be written (${message}). Send it to another place, or free some space.`);
  process.on('exit', () => (process.exitCode = exitStatus.unfinished));
}

/** For text whose control characters have been escaped. That holds for a pipe too, which may end in a terminal. */
export function printExactly(text: string): void {
  const { fd } = process.stdout;
  try {
    // Node's stream takes a write for done if a disk that is filling up accepts only its beginning.
    // Terminals and pipes are sockets. Asking the system what the output is can fail on Windows.
    if (process.stdout instanceof Socket) process.stdout.write(text);
    else writeFileSync(fd, text);
  } catch (error) {
    noteOutputError(error as NodeJS.ErrnoException);
  }
}

export function print(text: string): void {
  printExactly(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  print(withUnicodeEscapes(JSON.stringify(value, null, 2)));
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function diagnosticLines(diagnostics: Diagnostic[]): string[] {
  return diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, showPath));
}
