import { renderRow } from '../api/row';
import { checkFile, checkLengths } from '../core/authoring/check';
import { exportPrompt } from '../core/authoring/exportPrompt';
import { diagnosticsIn, isError, type Diagnostic } from '../core/diagnostics';
import { diskFiles } from '../node/files';
import { modelLocations } from '../node/models/locations';
import { tokenCounter } from '../node/models/tokenizers';
import { printablePrompt } from './printablePrompt';
import { promptInput, wholeNumberFlag, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, printExactly, printJson, warn } from './terminal';
import { newEngine, TerminalHost } from './terminalHost';

// The commands that read a prompt and ask no model about it.

export async function renderCommand(
  file: string,
  flags: OverrideFlags & { row: string; json?: boolean },
): Promise<number> {
  const number = wholeNumberFlag('--row', flags.row, 0);
  const input = promptInput(file, flags);
  const host = new TerminalHost(input.file);
  const messages = await renderRow({ input, number }, host, (job) => host.withProgress({}, job));
  if (flags.json) printJson(messages);
  else print(messages.map(({ role, content }) => `${role}:\n${content}`).join('\n\n'));
  return exitStatus.done;
}

export async function checkCommand(files: string[], flags: OverrideFlags): Promise<number> {
  const diagnostics: Diagnostic[] = [];
  const [engine, disk] = [newEngine(), diskFiles(process.cwd())];
  const countTokens = tokenCounter(engine, modelLocations(process.env));
  try {
    for (const file of files) {
      try {
        const checked = await checkFile(promptInput(file, flags, true), disk);
        if (checked.size) warn(`${file}: ${checked.size.description}.`);
        diagnostics.push(...checked.diagnostics, ...(await checkLengths(checked.lengths, countTokens)));
      } catch (thrown) {
        diagnostics.push(...diagnosticsIn(thrown));
      }
    }
  } finally {
    engine.stop();
  }
  diagnosticLines(diagnostics).forEach(print);
  if (diagnostics.length === 0) warn('No problems found.');
  return diagnostics.some(isError) ? exitStatus.badInput : exitStatus.done;
}

export async function exportCommand(file: string, flags: OverrideFlags): Promise<number> {
  const { text, notes } = await exportPrompt(promptInput(file, flags), diskFiles(process.cwd()));
  notes.forEach(warn);
  printExactly(printablePrompt(text));
  return exitStatus.done;
}
