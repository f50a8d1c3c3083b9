import { checkFile, checkLengths } from '../core/authoring/check';
import { exportPrompt } from '../core/authoring/exportPrompt';
import { rowsAt } from '../core/authoring/findRow';
import { diagnosticsIn, isError, type Diagnostic } from '../core/diagnostics';
import { withNearest } from '../core/predictors/asking/nearest';
import { messagesFor } from '../core/prompt/boundPrompt';
import { diskFiles } from '../node/files';
import { modelLocations } from '../node/models/locations';
import { tokenCounter } from '../node/models/tokenizers';
import { printablePrompt } from './printablePrompt';
import { promptInput, wholeNumberFlag, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, printExactly, printJson, warn } from './terminal';
import { newEngine, withServices } from './withServices';

// The commands that read a prompt and ask no model about it.

export async function renderCommand(
  file: string,
  flags: OverrideFlags & { row: string; json?: boolean },
): Promise<number> {
  const number = wholeNumberFlag('--row', flags.row, 0);
  const input = promptInput(file, flags);
  const { prompt, rows } = await rowsAt(input, number, diskFiles(process.cwd()));
  const complete =
    prompt.examples?.settings.pick === 'nearest'
      ? await withServices({ promptFile: input.file, again: 'render again' }, (services, work) =>
          withNearest(prompt, rows, services, work),
        )
      : prompt;
  const messages = messagesFor(complete, rows);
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
