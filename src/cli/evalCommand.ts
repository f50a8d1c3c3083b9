import path from 'node:path';
import { InputError, isError, RunError } from '../core/diagnostics';
import { evaluate } from '../core/evaluation/evaluate';
import { planRuns, type Plan } from '../core/evaluation/plan';
import type { Run } from '../core/results/run';
import { EngineProcess } from '../node/engine/engineProcess';
import { diskFiles } from '../node/files';
import { modelLocations } from '../node/models/locations';
import { createServices } from '../node/services';
import { storeFor } from '../node/store/location';
import { RunStore } from '../node/store/runStore';
import { missedGates, parseGate } from './gates';
import { runJson } from './json';
import { showProgress } from './progress';
import { promptInput, type OverrideFlags } from './promptInput';
import { report } from './report';
import { checkRowsFile, writeRowsFile } from './rowsFile';
import { diagnosticLines, exitStatus, print, printJson, warn } from './terminal';

export interface EvalFlags extends OverrideFlags {
  cache: boolean;
  rows?: string;
  min?: string[];
  json?: boolean;
}

export async function evalCommand(file: string, flags: EvalFlags): Promise<number> {
  const gates = (flags.min ?? []).map(parseGate);
  const input = promptInput(file, flags);
  const { plans, diagnostics } = planRuns(input, diskFiles(process.cwd()));
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  if (flags.rows !== undefined) checkRowsFile(flags.rows, plans);
  diagnosticLines(diagnostics).forEach(warn);

  const runs = await evaluateAll(plans, new RunStore(storeFor(input.file, process.cwd())), flags.cache);
  const results = runs.map(runJson);
  if (flags.json) printJson({ runs: results });
  else print(runs.map(report).join('\n\n\n'));
  if (flags.rows !== undefined) writeRowsFile(flags.rows, runs);

  const missed = results.flatMap((result) => missedGates(result, gates));
  missed.forEach(warn);
  if (missed.length) return exitStatus.gateMissed;
  if (results.some(({ rows }) => rows === 0))
    throw new RunError('Every row failed, so there are no figures.');
  return exitStatus.done;
}

async function evaluateAll(plans: Plan[], store: RunStore, useCache: boolean): Promise<Run[]> {
  const engine = new EngineProcess({ script: path.join(__dirname, 'engine.js') });
  const services = createServices(store, {
    engine,
    locations: modelLocations(process.env),
    hubToken: process.env.HF_TOKEN,
  });
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.once(name, () => {
      interruption.abort();
    });
  }
  const progress = showProgress();
  try {
    const runs: Run[] = [];
    for (const plan of plans) {
      runs.push(
        await evaluate(plan, services, {
          useCache,
          signal: interruption.signal,
          onActivity: progress.update,
        }),
      );
    }
    return runs;
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    throw new RunError('Cancelled. Finished rows are kept: evaluate again to continue.');
  } finally {
    progress.stop();
    engine.stop();
  }
}
