import { count, duration, percent } from '../core/format';
import { describeLabelled, isUnfinished, labelAll, savedSheetOf } from '../core/labelling/labelAll';
import { planLabelling } from '../core/labelling/planLabelling';
import { describeModel, describeUsage } from '../core/runs/describe';
import { diskFiles } from '../node/files';
import { checkTableOutput, writeTable } from '../node/outputs/writeTable';
import { alignColumns, shorten } from './columns';
import { agreedFiles, promptInput, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, warn } from './terminal';
import { withCachingServices } from './withServices';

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
  const {
    plans: [plan],
    diagnostics,
  } = await planLabelling(input, data, diskFiles(process.cwd()));
  const output = { file: out, force, inputs: [...plan.inputs, ...plan.named] };
  await checkTableOutput(output, savedSheetOf(plan));
  diagnosticLines(diagnostics).forEach(warn);

  const labelled = await withCachingServices(
    { input, labelling: plan.prompt.dataFile, useCache: cache },
    { allowRemote, agreedFiles: agreedFiles({ ...flags, data }) },
    (services, options) => labelAll(plan, services, options),
  );
  const { rows, added, labels, model, withoutText, computed, cached, seconds, usage } = labelled;
  await writeTable(output, labelled);
  const shares = labels.map(([name, amount]) => [
    shorten(name, 40),
    count(amount),
    percent(amount / (rows.length - withoutText)),
  ]);
  print([describeLabelled(labelled, out), ...labelled.serverNotes].join('\n'));
  print(`${data} was read as ${plan.reading.join(', ')}.`);
  print(
    `${describeModel(model)}: ${count(computed)} computed in ${duration(seconds)}, ${count(cached)} from the cache.`,
  );
  if (usage) print(`${describeUsage(usage)}.`);
  print(`\n${alignColumns([['Label', 'Rows', 'Share'], ...shares], 'lr')}`);
  if (!isUnfinished(labelled)) return exitStatus.done;
  const fault = added.length > 2 ? rows.find((cells) => cells.at(-1))!.at(-1)! : undefined;
  warn(
    `${out} is written, but rows have no label from the model.${fault ? ` The first says: ${shorten(fault, 300)}` : ''}`,
  );
  return exitStatus.unfinished;
}
