import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { CheckedEvaluation } from '../api/evaluate';
import { checkNoWorse } from '../core/comparison/noWorse';
import { readSaved, savedText, type SavedRun } from '../core/comparison/savedOutcomes';
import { inputError, RunError } from '../core/diagnostics';
import { nearestName, quote } from '../core/names';
import { outcomesOf } from '../core/runs/outcome';
import type { Run } from '../core/runs/run';
import { diskFiles } from '../node/files';
import { checkOutput, type Output } from '../node/outputs/checkOutput';
import { writeOutput } from '../node/outputs/writeOutput';
import { gateSummary } from '../report/gateSummary';
import { toMarkdown } from '../report/markdown';
import { comparisonFigures } from './comparisonJson';
import { warn } from './terminal';

// `eval --save` and `eval --no-worse-than`.

export interface SavingFlags {
  save?: string;
  noWorseThan?: string;
  force?: boolean;
  by?: string[];
}

interface SavedGate {
  output?: Output;
  against?: { name: string; runs: SavedRun[] };
}

/** Reads and checks both files before any work is done. `inputs` are the files that no output may replace. */
export async function checkSavedGate(
  { save, noWorseThan: earlier, force }: SavingFlags,
  checked: CheckedEvaluation,
  inputs: () => string[],
): Promise<SavedGate> {
  if (checked.study && (save ?? earlier) !== undefined)
    throw inputError(
      undefined,
      '--save and --no-worse-than are for one prompt, and this is a study. Name a .prompty file.',
    );
  const output = save === undefined ? undefined : { file: save, force, inputs: inputs() };
  if (output) await checkOutput(output);
  return {
    output,
    against: earlier === undefined ? undefined : { name: earlier, runs: readOutcomes(earlier) },
  };
}

function readOutcomes(given: string): SavedRun[] {
  const [file, files] = [path.resolve(given), diskFiles(process.cwd())];
  if (files.exists(file)) return readSaved(file, files.readText(file, undefined));
  const folder = path.dirname(file);
  const meant = nearestName(path.basename(file), files.isFolder(folder) ? readdirSync(folder) : []);
  throw inputError(
    undefined,
    `There is no file ${given}. ${meant ? `Did you mean ${quote(meant)}?` : `Write it first, with --save ${given}.`}`,
  );
}

/** `missed` are the other gates that were missed, which the summary tells of too. */
export function judgeAgainst(
  { name, runs: saved }: NonNullable<SavedGate['against']>,
  runs: Run[],
  missed: string[],
  by?: string[],
) {
  const checks = checkNoWorse(
    saved,
    runs.map((run) => outcomesOf(run)),
  );
  const summary = toMarkdown(gateSummary({ runs, checks, saved: path.basename(name), missed, by }));
  const datasets = checks.map(({ dataset, fault, comparison, broke }) => ({
    dataset,
    passed: fault === undefined,
    reason: fault ?? null,
    comparison: comparison ? comparisonFigures(comparison) : null,
    brokeLines: broke.map(({ row }) => row.line).sort((a, b) => a - b),
  }));
  return {
    missed: checks.flatMap(({ dataset, fault }) =>
      fault ? `${dataset}: --no-worse-than is missed. ${fault}` : [],
    ),
    json: { passed: datasets.every(({ passed }) => passed), datasets, summary },
  };
}

export async function saveOutcomes(output: Output, runs: Run[]): Promise<void> {
  if (runs.some(({ ending }) => ending!.headline.failed))
    throw new RunError(
      `${output.file} was not written, since some rows failed, and any later prompt would beat them. Evaluate again.`,
    );
  await writeOutput(output, { parts: [savedText(runs.map((run) => outcomesOf(run)))] });
  warn(`Saved the outcomes in ${output.file}.`);
}
