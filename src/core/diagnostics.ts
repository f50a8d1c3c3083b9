/** A stretch of a file. Lines and columns count from 1, and the end is exclusive. */
export interface Place {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** What a quick fix needs to know of a mistake. */
export type Slip =
  | { kind: 'noData' | 'noModel' | 'inlineRole' | 'strayBrace' }
  /** `columns` are those that the template could read instead. For gold there are none, if it reads one already. */
  | { kind: 'unknownVariable' | 'goldInTemplate'; columns: string[] }
  | { kind: 'readsNothing'; columns: string[]; hasRows: boolean }
  | { kind: 'unknownColumn'; name: string; columns: string[] }
  /** `meant` is the same cell of the example, as a template writes it. */
  | { kind: 'rowAmongExamples'; meant: string }
  /** `rowNames` are the template's names for the judged row and its cells. */
  | { kind: 'unusedExamples'; rowNames: string[] }
  | { kind: 'lateText'; rowNames: string[] }
  /** Any one of the `choices` settles it. */
  | { kind: 'unsettled'; choices: SettingChoice[] }
  /** A value in a list of `where` that no row has. */
  | { kind: 'absentValue'; value: string }
  | { kind: 'mistypedRelabel'; value: string; meant: string }
  | { kind: 'strayGold'; value: string; labels: string[] }
  /** Without `meant`, the value may stand for no label. */
  | { kind: 'doubtfulGold'; value: string; meant?: string }
  /** `yaml` is the value for `data.where` that leaves the rejected rows out. */
  | { kind: 'rejectedGold'; column: string; yaml: string }
  | { kind: 'unusedLabel'; label: string }
  | { kind: 'sharedAnswer'; labels: string[] };

export interface SettingChoice {
  title: string;
  /** As in `['model', 'relabel']`. `data` stands for the dataset that has the fault. */
  setting: [string, ...string[]];
  value: string | number | boolean | string[];
}

/** One of the datasets that a prompt or a study names. */
export interface NamedDataset {
  /** `['data', 0]` and so on, or `['examples', 'from']`. */
  setting: (string | number)[];
  /** Where its file is named. */
  place?: Place;
  /** All that it is read with, some of which may be written elsewhere. */
  settings: Record<string, unknown>;
}

export interface Diagnostic {
  /** A hint is advice, and no part of a run's record. */
  severity: 'error' | 'warning' | 'hint';
  /** What is wrong, and what to do about it. */
  message: string;
  /** Absent for what came from a flag, or concerns no file. */
  place?: Place;
  slip?: Slip;
  /** The dataset that was being read when the slip was found. */
  dataset?: NamedDataset;
}

const ofSeverity =
  (severity: Diagnostic['severity']) =>
  (place: Place | undefined, message: string, slip?: Slip): Diagnostic => ({
    severity,
    message,
    place,
    ...(slip && { slip }),
  });

export const error = ofSeverity('error');
export const warning = ofSeverity('warning');
export const hint = ofSeverity('hint');

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === 'error';
}

export function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  const keyOf = (one: Diagnostic) => JSON.stringify({ ...one, dataset: undefined });
  return [...new Map(diagnostics.map((one) => [keyOf(one), one])).values()];
}

export function wholeLine(file: string, line: number): Place {
  return { file, line, column: 1, endLine: line + 1, endColumn: 1 };
}

export function formatDiagnostic(
  { severity, message, place }: Diagnostic,
  showPath: (file: string) => string,
) {
  const where = place ? `${showPath(place.file)}:${place.line}:${place.column}: ` : '';
  return `${where}${severity === 'error' ? '' : `${severity}: `}${message}`;
}

/** The user's files or settings are wrong. */
export class InputError extends Error {
  override name = 'InputError';

  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, (file) => file)).join('\n'));
  }
}

export function inputError(place: Place | undefined, message: string, slip?: Slip): InputError {
  return new InputError([error(place, message, slip)]);
}

/** For a `catch` that wants the diagnostics. Anything else is thrown on. */
export function diagnosticsIn(thrown: unknown): Diagnostic[] {
  if (thrown instanceof InputError) return thrown.diagnostics;
  throw thrown;
}

/** What a check refuses, without its stopping anything. */
export function faultsOf(check: () => unknown): Diagnostic[] {
  try {
    check();
    return [];
  } catch (thrown) {
    return diagnosticsIn(thrown);
  }
}

/** Undefined where `read` finds its input wrong. Any other error is thrown on. */
export function unlessBroken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (thrown) {
    diagnosticsIn(thrown);
    return undefined;
  }
}

/** The input is right, but the work could not be finished: no network, no disk space, a dead engine. */
export class RunError extends Error {
  override name = 'RunError';
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
