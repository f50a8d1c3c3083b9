import path from 'node:path';
import { formatDiagnostic, type Diagnostic } from '../core/diagnostics';

export const exitStatus = { done: 0, gateMissed: 1, badInput: 2, unfinished: 3 } as const;

export function showPath(file: string): string {
  const relative = path.relative('.', file);
  return relative.startsWith(`..${path.sep}..${path.sep}`) ? file : relative;
}

/** Users' text must not move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD');
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export function diagnosticLines(diagnostics: Diagnostic[]): string[] {
  return diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, showPath));
}
