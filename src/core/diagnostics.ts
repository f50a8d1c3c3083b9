/** A stretch of a file. Lines and columns count from 1, and the end is exclusive. */
export interface Place {
  file: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/**
 * A diagnostic's code, with the facts that a quick fix or a question needs. No code reads them from the message.
 * `meant` is what the user probably meant to write, and `setting` is one that could mend the fault, as in "data.header".
 */
export type DiagnosticDetail =
  | { code: 'noData' | 'noModel' | 'inlineRole' | 'strayBrace' }
  | { code: 'unknownName'; meant?: string; setting?: string }
  /** The setting has a wrong value, or a dataset cannot be read without it. */
  | { code: 'needsSetting'; setting: string }
  /** `columns` are those that the template could read instead. For gold there are none, if it reads one already. */
  | { code: 'goldInTemplate'; columns: string[]; meant?: string }
  | { code: 'unknownVariable'; name: string; columns: string[]; meant?: string }
  | { code: 'readsNothing'; columns: string[]; hasRows: boolean }
  | { code: 'unknownColumn'; name: string; columns: string[]; meant?: string; setting?: string }
  /** A file that an input or a parameter takes its value from. The place is where that value is used. */
  | { code: 'unreadableInclude'; cause?: DiagnosticDetail }
  /** `meant` is the same cell of the example, as a template writes it. */
  | { code: 'rowAmongExamples'; meant: string }
  /** `rowNames` are the template's names for the judged row and its cells. */
  | { code: 'unusedExamples'; rowNames: string[] }
  | { code: 'lateText'; rowNames: string[] }
  /** Any one of the `choices` settles it. */
  | { code: 'unsettled'; choices: SettingChoice[] }
  /** A value in a list of `where` that no row has. */
  | { code: 'absentValue'; value: string; meant?: string }
  | { code: 'mistypedRelabel'; value: string; meant: string }
  | { code: 'strayGold'; value: string; labels: string[]; meant?: string }
  /** Without `meant` or `joinsLabels`, the value may stand for no label. */
  | { code: 'doubtfulGold'; value: string; meant?: string; joinsLabels?: true }
  /** `yaml` is the value for `data.where` that leaves the rejected rows out. */
  | { code: 'rejectedGold'; column: string; yaml: string }
  | { code: 'unusedLabel'; label: string }
  | { code: 'sharedAnswer'; labels: string[] };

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
  detail?: DiagnosticDetail;
  /** The dataset that was being read when this was found. */
  dataset?: NamedDataset;
}

const ofSeverity =
  (severity: Diagnostic['severity']) =>
  (place: Place | undefined, message: string, detail?: DiagnosticDetail): Diagnostic => ({
    severity,
    message,
    place,
    ...(detail && { detail }),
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

export function inputError(place: Place | undefined, message: string, detail?: DiagnosticDetail): InputError {
  return new InputError([error(place, message, detail)]);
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
