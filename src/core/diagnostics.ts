/** A stretch of a file. Lines and columns count from 1, and the end is exclusive. */
export interface Place {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface Diagnostic {
  severity: 'error' | 'warning';
  /** What is wrong, and what to do about it. */
  message: string;
  /** Absent for what came from a flag, or concerns no file. */
  place?: Place;
}

export function error(place: Place | undefined, message: string): Diagnostic {
  return { severity: 'error', message, place };
}

export function warning(place: Place | undefined, message: string): Diagnostic {
  return { severity: 'warning', message, place };
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === 'error';
}

export function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  return [...new Map(diagnostics.map((one) => [JSON.stringify(one), one])).values()];
}

export function wholeLine(file: string, line: number): Place {
  return { file, line, column: 1, endLine: line + 1, endColumn: 1 };
}

export function formatDiagnostic(
  { severity, message, place }: Diagnostic,
  showPath: (file: string) => string,
) {
  const where = place ? `${showPath(place.file)}:${place.line}:${place.column}: ` : '';
  return `${where}${severity === 'warning' ? 'warning: ' : ''}${message}`;
}

/** The user's files or settings are wrong. */
export class InputError extends Error {
  override name = 'InputError';

  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, (file) => file)).join('\n'));
  }
}

export function inputError(place: Place | undefined, message: string): InputError {
  return new InputError([error(place, message)]);
}

/** The input is right, but the work could not be finished: no network, no disk space, a dead engine. */
export class RunError extends Error {
  override name = 'RunError';
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
