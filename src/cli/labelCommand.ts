import { checkLabelling } from '../api/label';
import { count, duration, percent } from '../core/format';
import { describeLabelled, isUnfinished } from '../core/labelling/labelAll';
import { describeModel } from '../core/predictors/kinds/predictorFor';
import { describeUsage } from '../core/runs/describe';
import { writeTable } from '../node/outputs/writeTable';
import { alignColumns, shorten } from './columns';
import { agreedFiles, promptInput, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, warn } from './terminal';
import { TerminalHost } from './terminalHost';

export async function labelCommand(
  file: string,
  {
    data,
    out,
    force,
    cache,
    allowRemote,
    ...flags
  }: OverrideFlags & { data: string; out: string; force?: boolean; cache: boolean; allowRemote?: string[] },
): Promise<number> {
  const input = promptInput(file, flags);
  const host = new TerminalHost(input.file, { allowRemote, agreedFiles: agreedFiles({ ...flags, data }) });
  const checked = await checkLabelling({ input, file: data, useCache: cache }, host);
  const output = { file: out, force, inputs: checked.inputs };
  await checked.checkOutput(output);
  diagnosticLines(checked.warnings).forEach(warn);

  const labelled = await host.withProgress({ command: 'label', useCache: cache }, (work) =>
    checked.run(work),
  );
  const { rows, labels, model, withoutText, computed, cached, seconds, usage } = labelled;
  await writeTable(output, labelled);
  const shares = labels.map(([name, amount]) => [
    shorten(name, 40),
    count(amount),
    percent(amount / (rows.length - withoutText)),
  ]);
  print([describeLabelled(labelled, out), ...labelled.serverNotes].join('\n'));
  print(`${data} was read as ${checked.reading.join(', ')}.`);
  print(
    `${describeModel(model)}: ${count(computed)} computed in ${duration(seconds)}, ${count(cached)} from the cache.`,
  );
  if (usage) print(`${describeUsage(usage)}.`);
  print(`\n${alignColumns([['Label', 'Rows', 'Share'], ...shares], 'lr')}`);
  if (!isUnfinished(labelled)) return exitStatus.done;
  const fault = labelled.failed + labelled.unparsed ? rows.find((cells) => cells.at(-1))!.at(-1)! : undefined;
  warn(
    `${out} is written, but rows have no label from the model.${fault ? ` The first says: ${shorten(fault, 300)}` : ''}`,
  );
  return exitStatus.unfinished;
}
