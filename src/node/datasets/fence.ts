import { inputError, wholeLine, type InputError } from '../../core/diagnostics';

export const fence = /^[ \t]*(?:`{3,}|~{3,})[\w+-]*[ \t]*$/m;

/** For data that was copied from a chat or a Markdown page. */
export function fenceError(file: string, line: number): InputError {
  return inputError(
    wholeLine(file, line),
    'This line is a Markdown code fence. Remove both lines of the fence, and any text outside them.',
  );
}
