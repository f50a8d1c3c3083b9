import { checkEvaluation, type EvaluationRequest } from '../api/evaluate';
import { InputError, RunError } from '../core/diagnostics';
import type { PromptInput } from '../core/plans/plan';
import { outcomesOf } from '../core/runs/outcome';
import type { Run } from '../core/runs/run';
import { isFailure } from '../core/studies/failures';
import { namedFiles } from '../core/studies/namedFiles';
import { quantizationStudy } from '../core/studies/quantization';
import { diskFiles } from '../node/files';
import { dryRun } from './dryRun';
import { gatedValue, missedGates, parseGate } from './gates';
import { runJson } from './json';
import { agreedFiles, promptInput, type OverrideFlags } from './promptInput';
import { noteStaleness, report, reportWithChange } from './report';
import { checkedRowsOutput, writeRowsFile } from './rowsFile';
import { checkSavedGate, judgeAgainst, saveOutcomes, type SavingFlags } from './savedGate';
import { studyJson, studyReport } from './studyReport';
import { diagnosticLines, exitStatus, print, printJson, warn } from './terminal';
import { TerminalHost } from './terminalHost';

interface EvalFlags extends OverrideFlags, SavingFlags {
  cache: boolean;
  quantization?: boolean;
  test?: boolean;
  sample?: boolean;
  mistakes?: boolean;
  rows?: string;
  stability?: boolean;
  min?: string[];
  max?: string[];
  dryRun?: boolean;
  json?: boolean;
  allowRemote?: string[];
}

export async function evalCommand(file: string, flags: EvalFlags): Promise<number> {
  const gates = [
    ...(flags.min ?? []).map((gate) => parseGate(gate)),
    ...(flags.max ?? []).map((gate) => parseGate(gate, '--max')),
  ];
  const { by, stability } = flags;
  const subset = flags.sample ? 'sample' : flags.mistakes ? 'mistakes' : undefined;
  const given: PromptInput = {
    ...promptInput(file, flags, !subset && !flags.quantization),
    split: flags.test ? 'test' : undefined,
  };
  const input = flags.quantization ? quantizationStudy(given) : given;
  const request: EvaluationRequest = { input, subset, stability, useCache: flags.cache };
  const host = new TerminalHost(input.file, {
    allowRemote: flags.allowRemote,
    agreedFiles: agreedFiles(flags),
  });
  const checked = await checkEvaluation(request, host);
  const inputs = () => [
    ...checked.inputs,
    ...namedFiles(promptInput(file, flags, true), diskFiles(process.cwd())),
  ];
  const rowsOutput = await checkedRowsOutput(flags, inputs);
  const saving = await checkSavedGate(flags, checked, inputs);
  for await (const blank of gates.length || by ? checked.blankRuns() : []) {
    const json = runJson(blank, by);
    for (const gate of gates) gatedValue(json, gate);
  }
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
  await host.withProgress({ resumedBy: 'evaluate', useCache: flags.cache }, (work) =>
    checked.run({ ...work, onRunEnd, onFault: (thrown) => faults.push(thrown) }),
  );
  const runs = ended.filter((run) => !isFailure(run));
  const study = checked.study ? ended.map((run) => outcomesOf(run)) : undefined;
  const ofFigures = runs.flatMap((run) => missedGates(run, gates, by));
  const noWorse = saving.against && judgeAgainst(saving.against, runs, ofFigures, by);
  if (flags.json)
    printJson({
      runs: runs.map((run) => runJson(run, by)),
      ...(study && { study: studyJson(study) }),
      noWorseThan: noWorse?.json,
    });
  else if (noWorse) print(noWorse.json.summary.trimEnd());
  else if (study)
    print(
      [studyReport(study), ...(by ? runs.map((run) => report(run, undefined, { by })) : [])].join('\n\n\n'),
    );
  else
    print(
      (await Promise.all(runs.map((run) => reportWithChange(run, host.storeOf(input.file), by)))).join(
        '\n\n\n',
      ),
    );
  if (!flags.quantization) await noteStaleness(runs);
  if (rowsOutput && runs.length) await writeRowsFile(rowsOutput, runs);

  const missed = [...ofFigures, ...(noWorse?.missed ?? [])];
  missed.forEach(warn);
  if (missed.length && saving.output) warn(`${saving.output.file} was not written, since a gate was missed.`);
  if (missed.length) return exitStatus.gateMissed;
  if (faults.length)
    return faults.some((thrown) => thrown instanceof InputError)
      ? exitStatus.badInput
      : exitStatus.unfinished;
  if (runs.some(({ rows, ending }) => ending!.headline.failed === rows.length))
    throw new RunError('Every row of a run failed, so its figures say nothing about the prompt.');
  if (saving.output) await saveOutcomes(saving.output, runs);
  return exitStatus.done;
}
