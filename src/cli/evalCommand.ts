import { checkEvaluation, type EvaluationRequest } from '../api/evaluate';
import { InputError, RunError } from '../core/diagnostics';
import type { PromptInput } from '../core/plans/plan';
import { outcomesOf } from '../core/runs/outcome';
import type { Run } from '../core/runs/run';
import { isFailure } from '../core/studies/failures';
import { quantizationStudy } from '../core/studies/quantization';
import { dryRun } from './dryRun';
import { missedGates, parseGate } from './gates';
import { runJson } from './json';
import { agreedFiles, promptInput, type OverrideFlags } from './promptInput';
import { noteStaleness, reportWithChange } from './report';
import { checkedRowsOutput, writeRowsFile } from './rowsFile';
import { studyJson, studyReport } from './studyReport';
import { diagnosticLines, exitStatus, print, printJson, warn } from './terminal';
import { TerminalHost } from './terminalHost';

export interface EvalFlags extends OverrideFlags {
  cache: boolean;
  quantization?: boolean;
  test?: boolean;
  sample?: boolean;
  mistakes?: boolean;
  rows?: string;
  force?: boolean;
  min?: string[];
  dryRun?: boolean;
  json?: boolean;
  allowRemote?: string[];
}

export async function evalCommand(file: string, flags: EvalFlags): Promise<number> {
  const gates = (flags.min ?? []).map(parseGate);
  const subset = flags.sample ? 'sample' : flags.mistakes ? 'mistakes' : undefined;
  const given: PromptInput = {
    ...promptInput(file, flags, !subset && !flags.quantization),
    split: flags.test ? 'test' : undefined,
  };
  const input = flags.quantization ? quantizationStudy(given) : given;
  const request: EvaluationRequest = { input, subset, useCache: flags.cache };
  const host = new TerminalHost(input.file, {
    allowRemote: flags.allowRemote,
    agreedFiles: agreedFiles(flags),
  });
  const checked = await checkEvaluation(request, host);
  const rowsOutput = await checkedRowsOutput(file, flags, checked.inputs);
  diagnosticLines(checked.warnings).forEach(warn);
  if (checked.study) warn(`${checked.study.size}.`);
  if (flags.dryRun) return dryRun(checked, host, flags.json);

  const ended: Run[] = [];
  const faults: unknown[] = [];
  const onRunEnd = (run: Run) => {
    const reason = run.ending?.reason;
    if (isFailure(run) && !ended.some(({ ending }) => ending?.reason === reason))
      host.say(`A run failed: ${reason!}`);
    ended.push(run);
  };
  await host.withProgress({ command: 'evaluate', useCache: flags.cache }, (work) =>
    checked.run({ ...work, onRunEnd, onFault: (thrown) => faults.push(thrown) }),
  );
  const runs = ended.filter((run) => !isFailure(run));
  const results = runs.map(runJson);
  const study = checked.study ? ended.map((run) => outcomesOf(run)) : undefined;
  if (flags.json) printJson({ runs: results, ...(study && { study: studyJson(study) }) });
  else if (study) print(studyReport(study));
  else
    print(
      (await Promise.all(runs.map((run) => reportWithChange(run, host.storeOf(input.file))))).join('\n\n\n'),
    );
  if (!flags.quantization) await noteStaleness(runs);
  if (rowsOutput && runs.length) await writeRowsFile(rowsOutput, runs);

  const missed = results.flatMap((result) => missedGates(result, gates));
  missed.forEach(warn);
  if (missed.length) return exitStatus.gateMissed;
  if (faults.length)
    return faults.some((thrown) => thrown instanceof InputError)
      ? exitStatus.badInput
      : exitStatus.unfinished;
  if (results.some(({ rows, failed }) => failed === rows))
    throw new RunError('Every row of a run failed, so its figures say nothing about the prompt.');
  return exitStatus.done;
}
