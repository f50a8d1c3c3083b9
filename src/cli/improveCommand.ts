import { existsSync } from 'node:fs';
import path from 'node:path';
import { checkImprovement } from '../api/improve';
import { withPaths } from '../core/authoring/movedPaths';
import { withOverridesWritten } from '../core/authoring/writtenOverrides';
import { inputError } from '../core/diagnostics';
import { mostMinutes } from '../core/improve/budget';
import { describeBest, describeImprovement, differenceOf } from '../core/improve/describe';
import type { Improvement } from '../core/improve/searchPlan';
import { quote } from '../core/names';
import { readPrompt } from '../core/plans/plan';
import { isPromptFile } from '../core/prompt/prompty';
import { checkOutput } from '../node/outputs/checkOutput';
import { writeOutput } from '../node/outputs/writeOutput';
import { diskPaths } from '../node/paths';
import { alignColumns } from '../report/columns';
import { agreedFiles, promptInput, wholeNumberFlag, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, printJson, showPath, warn } from './terminal';
import { TerminalHost } from './terminalHost';

interface ImproveFlags extends OverrideFlags {
  out: string;
  minutes: string;
  requests: string;
  plain?: boolean;
  writer?: string;
  force?: boolean;
  allowRemote?: string[];
  json?: boolean;
}

export async function improveCommand(given: string, flags: ImproveFlags): Promise<number> {
  const minutes = Number(flags.minutes);
  if (!(minutes > 0 && minutes <= mostMinutes))
    throw inputError(
      undefined,
      `--minutes needs a number above 0 and up to ${mostMinutes}, not ${quote(flags.minutes)}.`,
    );
  const limits = { minutes, requests: wholeNumberFlag('--requests', flags.requests, 1) };
  const out = path.resolve(flags.out);
  if (!isPromptFile(out)) throw inputError(undefined, '--out needs a name that ends in .prompty.');
  const input = promptInput(given, flags);
  const { file } = input;
  // A wrong flag is reported as a flag, and not at a line that the file does not have.
  readPrompt(input);
  const text = withOverridesWritten(input, (written) => rebased(written, undefined, file));

  const host = new TerminalHost(
    file,
    { allowRemote: flags.allowRemote, agreedFiles: agreedFiles(flags) },
    true,
  );
  const checked = await checkImprovement(
    { file, text, limits, isPlain: !!flags.plain, writer: flags.writer },
    host,
  );
  const output = { file: flags.out, force: flags.force, inputs: checked.inputs };
  await checkOutput(output);
  diagnosticLines(checked.warnings).forEach(warn);
  if (checked.cost) warn(`${checked.cost} --requests sets that limit.`);

  const found = await host.withProgress({ resumedBy: 'improve' }, (work) =>
    checked.run({ ...work, onBest: (best) => host.say(describeBest(best)) }),
  );
  const improved = withPaths(file, found.text ?? text, (written) => rebased(written, file, out));
  await writeOutput(output, {
    parts: [input.text.includes('\r\n') ? improved.replaceAll('\n', '\r\n') : improved],
  });
  if (flags.json) printJson(improvementJson(found));
  else print(report(found, text));
  const next = checked.hasTestPart ? ` To confirm it: assay eval ${showPath(out)} --test` : '';
  warn(found.text ? `Wrote ${showPath(out)}.${next}` : `Wrote ${showPath(out)}, with the prompt unchanged.`);
  return exitStatus.done;
}

/** A path that one file names, or else a flag, as another file must name it. A model's id is no path. */
function rebased(written: string, namedIn: string | undefined, target: string): string {
  const paths = diskPaths(process.cwd());
  const named = paths.resolve(written, namedIn);
  return existsSync(named) && named !== paths.resolve(written, target)
    ? paths.relative(named, target)
    : written;
}

function improvementJson({ metric, text, source, ...figures }: Improvement) {
  return { metric: metric.name, positive: metric.positive ?? null, ...figures };
}

function report(found: Improvement, original: string): string {
  const { verdict, method, changes, gainTitle, notes } = describeImprovement(found);
  const table = [[gainTitle, 'Change'], ...changes.map(({ gain, description }) => [gain, description])];
  const hunks = differenceOf(original, found.text ?? original).map((lines) => lines.join('\n'));
  return [
    verdict,
    changes.length > 0 && alignColumns(table, 'rl'),
    hunks.join('\n…\n'),
    [method, ...notes].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
