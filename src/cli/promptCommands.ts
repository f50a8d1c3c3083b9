import { InputError, isError, type Diagnostic } from '../core/diagnostics';
import { withNearest } from '../core/evaluation/nearest';
import { findRow, planRuns } from '../core/evaluation/plan';
import { messagesFor } from '../core/prompt/boundPrompt';
import { describePlan, planStudy } from '../core/study/planStudy';
import { isStudyFile } from '../core/study/studyFile';
import { diskFiles } from '../node/files';
import { promptInput, wholeNumberFlag, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, printJson, warn } from './terminal';
import { withServices } from './withServices';

// The commands that read a prompt and ask no model about it.

export async function renderCommand(
  file: string,
  flags: OverrideFlags & { row: string; json?: boolean },
): Promise<number> {
  const number = wholeNumberFlag('--row', flags.row, 0);
  const input = promptInput(file, flags);
  const { prompt, rows } = await findRow(input, number, diskFiles(process.cwd()));
  const complete =
    prompt.examples?.settings.pick === 'nearest'
      ? await withServices({ promptFile: input.file, verb: 'render' }, (services, work) =>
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
  for (const file of files) {
    try {
      const [input, disk] = [promptInput(file, flags, true), diskFiles(process.cwd())];
      if (isStudyFile(file)) {
        const study = await planStudy(input, disk);
        diagnostics.push(...study.warnings);
        warn(`${file}: ${describePlan(study)}.`);
      } else diagnostics.push(...(await planRuns(input, disk)).diagnostics);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      diagnostics.push(...error.diagnostics);
    }
  }
  diagnosticLines(diagnostics).forEach(print);
  if (diagnostics.length === 0) warn('No problems found.');
  return diagnostics.some(isError) ? exitStatus.badInput : exitStatus.done;
}
