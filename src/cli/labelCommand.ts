import { RunError } from '../core/diagnostics';
import { describeLabelled, labelAll } from '../core/evaluation/labelling';
import { planLabelling } from '../core/evaluation/planLabelling';
import { count, duration, percent } from '../core/format';
import { describeModel, describeUsage } from '../core/results/describe';
import { checkOutput, writeTable } from '../node/datasets/writeTable';
import { diskFiles } from '../node/files';
import { alignColumns, shorten } from './columns';
import { agreedFiles, promptInput, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, warn } from './terminal';
import { withServices } from './withServices';

export async function labelCommand(
  file: string,
  {
    data,
    out,
    cache,
    allowRemote,
    ...flags
  }: OverrideFlags & { data: string; out: string; cache: boolean; allowRemote?: string[] },
): Promise<number> {
  const input = promptInput(file, flags);
  const {
    plans: [plan],
    diagnostics,
  } = await planLabelling(input, data, diskFiles(process.cwd()));
  checkOutput(out, plan.inputs);
  diagnosticLines(diagnostics).forEach(warn);

  const labelled = await withServices(
    { promptFile: input.file, verb: 'label', allowRemote, agreedFiles: agreedFiles({ ...flags, data }) },
    (services, work) => labelAll(plan, services, { ...work, useCache: cache }),
  );
  const { rows, labels, model, computed, failed, seconds, usage } = labelled;
  if (failed === rows.length)
    throw new RunError(`Every row failed, so nothing was written. The first ${rows[0]!.at(-1)!}`);
  await writeTable(out, labelled);
  const shares = labels.map(([name, amount]) => [
    shorten(name, 40),
    count(amount),
    percent(amount / rows.length),
  ]);
  print([describeLabelled(labelled, out), ...labelled.serverNotes].join('\n'));
  print(
    `${describeModel(model)}: ${count(computed)} computed in ${duration(seconds)}, ${count(rows.length - computed - failed)} from the cache.`,
  );
  if (usage) print(`${describeUsage(usage)}.`);
  print(`\n${alignColumns([['Label', 'Rows', 'Share'], ...shares], 'lr')}`);
  return exitStatus.done;
}
