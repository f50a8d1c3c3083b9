import { checkLabelling } from '../api/label';
import { inputError } from '../core/diagnostics';
import { count } from '../core/format';
import { isUnfinished } from '../core/labelling/labelAll';
import { writeTable } from '../node/outputs/writeTable';
import { shorten } from '../report/columns';
import { dryRun } from './dryRun';
import { labelJson, labelReport } from './labelReport';
import { agreedFiles, promptOrFrozenInput, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, printJson, warn } from './terminal';
import { TerminalHost } from './terminalHost';

interface LabelFlags extends OverrideFlags {
  data: string;
  out?: string;
  force?: boolean;
  cache: boolean;
  shares?: boolean;
  json?: boolean;
  dryRun?: boolean;
  allowRemote?: string[];
}

export async function labelCommand(
  file: string,
  { data, out, force, cache, shares, json, allowRemote, ...flags }: LabelFlags,
): Promise<number> {
  if (out === undefined && !shares && !flags.dryRun)
    throw inputError(undefined, 'Name the file to write, with --out.');
  const input = promptOrFrozenInput(file, flags);
  const host = new TerminalHost(input.file, { allowRemote, agreedFiles: agreedFiles({ ...flags, data }) });
  const checked = await checkLabelling({ input, file: data, useCache: cache, shares }, host);
  if (shares && !checked.hasLabels)
    throw inputError(
      undefined,
      '--shares is for a task with labels, and this one has text or fields. Remove it.',
    );
  const output = out === undefined ? undefined : { file: out, force, inputs: checked.inputs };
  if (output) await checked.checkOutput(output);
  diagnosticLines(checked.warnings).forEach(warn);
  if (flags.dryRun) return dryRun(checked, host, json);

  const labelled = await host.withProgress({ resumedBy: 'label', useCache: cache }, (work) =>
    checked.run(work),
  );
  if (output) await writeTable(output, labelled);
  if (json) printJson(labelJson(labelled, { data, out }));
  else print(labelReport(labelled, { ...checked, data, out }));
  if (!isUnfinished(labelled)) return exitStatus.done;
  const fault =
    labelled.failed + labelled.unparsed ? labelled.rows.find((cells) => cells.at(-1))!.at(-1)! : undefined;
  warn(
    `${out === undefined ? `${count(labelled.rows.length - labelled.done)} of the` : `${out} is written, but some`} rows have no label from the model.${fault ? ` The first says: ${shorten(fault, 300)}` : ''}`,
  );
  return exitStatus.unfinished;
}
