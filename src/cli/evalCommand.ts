import { InputError, isError, RunError } from '../core/diagnostics';
import { evaluate } from '../core/evaluation/evaluate';
import { planRuns } from '../core/evaluation/plan';
import type { Run } from '../core/results/run';
import { diskFiles } from '../node/files';
import { missedGates, parseGate } from './gates';
import { runJson } from './json';
import { promptInput, type OverrideFlags } from './promptInput';
import { checkRowsFile, writeRowsFile } from './rowsFile';
import { diagnosticLines, exitStatus, print, printJson, warn } from './terminal';
import { storeOf, withServices } from './withServices';

export interface EvalFlags extends OverrideFlags {
  cache: boolean;
  rows?: string;
  min?: string[];
  json?: boolean;
  allowRemote?: string[];
}

export async function evalCommand(file: string, flags: EvalFlags): Promise<number> {
  const gates = (flags.min ?? []).map(parseGate);
  const input = promptInput(file, flags);
  const { plans, diagnostics } = await planRuns(input, diskFiles(process.cwd()));
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  if (flags.rows !== undefined) checkRowsFile(flags.rows, plans);
  diagnosticLines(diagnostics).forEach(warn);

  const runs: Run[] = [];
  await withServices(
    { promptFile: input.file, verb: 'evaluate', allowRemote: flags.allowRemote },
    async (services, work) => {
      for (const plan of plans) runs.push(await evaluate(plan, services, { ...work, useCache: flags.cache }));
    },
  );
  const results = runs.map(runJson);
  if (flags.json) printJson({ runs: results });
  else {
    const { reportWithChange } = await import('./report');
    const reports = await Promise.all(runs.map((run) => reportWithChange(run, storeOf(input.file))));
    print(reports.join('\n\n\n'));
  }
  if (flags.rows !== undefined) await writeRowsFile(flags.rows, runs);

  const missed = results.flatMap((result) => missedGates(result, gates));
  missed.forEach(warn);
  if (missed.length) return exitStatus.gateMissed;
  if (results.some(({ rows }) => rows === 0))
    throw new RunError('Every row failed, so there are no figures.');
  return exitStatus.done;
}
