import { InputError, inputError, isError } from '../core/diagnostics';
import { planRuns, renderRow } from '../core/evaluation/plan';
import { quote } from '../core/names';
import { diskFiles } from '../node/files';
import { promptInput, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, printJson, warn } from './terminal';

// The commands that read a prompt and load no model.

export function renderCommand(file: string, flags: OverrideFlags & { row: string; json?: boolean }): number {
  if (!/^\d+$/.test(flags.row))
    throw inputError(undefined, `--row needs a row's number, not ${quote(flags.row)}.`);
  const messages = renderRow(promptInput(file, flags), Number(flags.row), diskFiles(process.cwd()));
  if (flags.json) printJson(messages);
  else print(messages.map(({ role, content }) => `${role}:\n${content}`).join('\n\n'));
  return exitStatus.done;
}

export function checkCommand(files: string[], flags: OverrideFlags): number {
  const diagnostics = files.flatMap((file) => {
    try {
      return planRuns(promptInput(file, flags), diskFiles(process.cwd())).diagnostics;
    } catch (error) {
      if (error instanceof InputError) return error.diagnostics;
      throw error;
    }
  });
  diagnosticLines(diagnostics).forEach(print);
  if (diagnostics.length === 0) warn('No problems found.');
  return diagnostics.some(isError) ? exitStatus.badInput : exitStatus.done;
}
