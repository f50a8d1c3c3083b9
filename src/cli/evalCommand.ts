import { InputError, isError, RunError, type Diagnostic } from '../core/diagnostics';
import type { PromptInput } from '../core/plans/plan';
import type { Subset } from '../core/plans/subsets';
import { evaluate } from '../core/runner/evaluate';
import type { Services } from '../core/runner/services';
import { outcomesOf } from '../core/runs/outcome';
import type { Run } from '../core/runs/run';
import { isFailure } from '../core/studies/failures';
import { describePlan, planStep, planStudy } from '../core/studies/planStudy';
import { quantizationStudy } from '../core/studies/quantization';
import { runStudy, type StudyOptions } from '../core/studies/runStudy';
import { isStudyFile } from '../core/studies/studyFile';
import { diskFiles } from '../node/files';
import { planEvaluation } from '../node/runJobs';
import { missedGates, parseGate } from './gates';
import { runJson } from './json';
import { agreedFiles, promptInput, type OverrideFlags } from './promptInput';
import { noteStaleness, reportWithChange } from './report';
import { checkedRowsOutput, writeRowsFile } from './rowsFile';
import { studyJson, studyReport } from './studyReport';
import { diagnosticLines, exitStatus, print, printJson, warn } from './terminal';
import { storeOf, withCachingServices } from './withServices';

export interface EvalFlags extends OverrideFlags {
  cache: boolean;
  quantization?: boolean;
  sample?: boolean;
  mistakes?: boolean;
  rows?: string;
  force?: boolean;
  min?: string[];
  json?: boolean;
  allowRemote?: string[];
}

/** Checked, and ready to start. */
interface Job {
  inputs: string[];
  warnings: Diagnostic[];
  announcement?: string;
  run(services: Services, options: StudyOptions): AsyncIterable<Run>;
}

export async function evalCommand(file: string, flags: EvalFlags): Promise<number> {
  const gates = (flags.min ?? []).map(parseGate);
  const subset = flags.sample ? 'sample' : flags.mistakes ? 'mistakes' : undefined;
  const input = flags.quantization
    ? quantizationStudy(promptInput(file, flags))
    : promptInput(file, flags, !subset);
  const isStudy = isStudyFile(input.file);
  const job = await (isStudy ? studyJob(input) : promptJob(input, subset));
  const rowsOutput = await checkedRowsOutput(file, flags, job.inputs);
  diagnosticLines(job.warnings).forEach(warn);
  if (job.announcement) warn(job.announcement);

  const ended: Run[] = [];
  const faults: unknown[] = [];
  await withCachingServices(
    { input, subset, useCache: flags.cache },
    { allowRemote: flags.allowRemote, agreedFiles: agreedFiles(flags) },
    async (services, options, say) => {
      const onFault = (thrown: unknown) => faults.push(thrown);
      for await (const run of job.run(services, { ...options, onFault })) {
        const reason = run.ending?.reason;
        if (isFailure(run) && !ended.some(({ ending }) => ending?.reason === reason))
          say(`A run failed: ${reason!}`);
        ended.push(run);
      }
    },
  );
  const runs = ended.filter((run) => !isFailure(run));
  const results = runs.map(runJson);
  const study = isStudy ? ended.map((run) => outcomesOf(run)) : undefined;
  if (flags.json) printJson({ runs: results, ...(study && { study: studyJson(study) }) });
  else if (study) print(studyReport(study));
  else
    print((await Promise.all(runs.map((run) => reportWithChange(run, storeOf(input.file))))).join('\n\n\n'));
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

async function promptJob(input: PromptInput, subset: Subset | undefined): Promise<Job> {
  const { plans, diagnostics } = await planEvaluation(
    { input, subset, store: storeOf(input.file).folder },
    diskFiles(process.cwd()),
  );
  if (diagnostics.some(isError)) throw new InputError(diagnostics);
  return {
    inputs: plans.flatMap(({ header }) => header.sources!.map(({ file }) => file)),
    warnings: diagnostics,
    async *run(services, options) {
      for (const plan of plans) yield await evaluate(plan, services, options);
    },
  };
}

async function studyJob(input: PromptInput): Promise<Job> {
  const files = diskFiles(process.cwd());
  const study = await planStudy(input, files);
  return {
    ...study,
    announcement: `${describePlan(study)}.`,
    run: (services, options) =>
      runStudy(study, async (step) => (await planStep(step, files)).plans[0], services, options),
  };
}
