import { existsSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline/promises';
import { draftUnlabelledPrompt } from '../api/labelRowJobs';
import { checkFile } from '../core/authoring/check';
import { firstModel, firstPrompt, likeliestGold, surveyOf } from '../core/authoring/firstPrompt';
import { beginWithTemplate, plainInputs } from '../core/authoring/firstTemplate';
import { columnForNewGold, labelsIn } from '../core/authoring/unlabelledPrompt';
import type { Files } from '../core/data/files';
import { unpackedName } from '../core/data/table';
import { diagnosticsIn, InputError, inputError, isError } from '../core/diagnostics';
import { count } from '../core/format';
import { settlements } from '../core/gold/doubtfulGold';
import { quote, quoteAll } from '../core/names';
import { isPromptFile } from '../core/prompt/prompty';
import { settingsFileBeside, templateFilesOf } from '../core/prompt/templateFile/survey';
import { parseOverride, textOverride } from '../core/settings/overrides';
import type { ValueTask } from '../core/settings/schema';
import { scalarText } from '../core/settings/yamlText';
import { adviceOnLargerModel } from '../node/models/largerModel';
import { diskFiles } from '../node/files';
import { checkOutput } from '../node/outputs/checkOutput';
import { writeOutput } from '../node/outputs/writeOutput';
import { diagnosticLines, exitStatus, print, printable, showPath, warn } from './terminal';

interface InitFlags {
  out?: string;
  force?: boolean;
  label?: string[];
  labels?: string;
  task?: ValueTask;
  text?: string[];
  model?: string;
  template?: string;
  set?: string[];
}

export async function initCommand(data: string, flags: InitFlags): Promise<number> {
  const files = diskFiles(process.cwd());
  const file = path.resolve(data);
  const templateFile = flags.template === undefined ? undefined : path.resolve(flags.template);
  const promptFile = path.resolve(
    flags.out ??
      (templateFile && settingsFileBeside(templateFile)) ??
      path.format({ ...path.parse(unpackedName(file)), base: undefined, ext: '.prompty' }),
  );
  if (!isPromptFile(promptFile)) throw inputError(undefined, '--out needs a name that ends in .prompty.');
  if (existsSync(promptFile) && !flags.force)
    throw inputError(
      undefined,
      `${showPath(promptFile)} exists already. Name another file with --out, or replace it with --force.`,
    );
  const output = { file: promptFile, inputs: [file, templateFile ?? file], force: flags.force };
  await checkOutput(output);
  const overrides = (flags.set ?? []).map(parseOverride);
  const stray = overrides.find(({ key }) => !key.startsWith('data.'));
  if (stray)
    throw inputError(
      undefined,
      `Here --set takes the data's settings only. Write ${quote(stray.key)} into the prompt afterwards.`,
    );
  const labels = flags.labels === undefined ? undefined : labelsIn(flags.labels);
  if (labels && flags.task === 'text')
    throw inputError(undefined, 'With --task text, any value can be the answer. Remove --labels or --task.');
  if (labels && flags.label && flags.label.length > 1)
    throw inputError(undefined, 'With --labels, gold goes into one column. Give --label once.');
  const given = overrides.findLast(({ key }) => key === 'data.label')?.value;

  const named = flags.label === undefined ? [] : [textOverride('data.label', flags.label[0]!)];
  const survey = await surveyOf({ file, overrides: [...named, ...overrides] }, files);
  const names = survey.columns.map(({ name }) => name);
  const gold =
    flags.label ??
    (given?.kind === 'text' ? [given.text] : undefined) ??
    (labels && [names.find((name) => /^(label|gold)$/i.test(name)) ?? columnForNewGold(survey)]) ??
    (survey.isGoldSure
      ? survey.gold.slice(0, 1)
      : await choose('the gold label', '--label', likeliestGold(survey), names));
  const likely = survey.text.filter((name) => !gold.includes(name));
  const begun =
    templateFile === undefined
      ? undefined
      : beginWithTemplate({ file: templateFile, promptFile, overrides }, names, files);
  const read = begun?.columns.filter((name) => !gold.includes(name));
  const text =
    flags.text ??
    (read?.length ? read : undefined) ??
    (likely.length === 1
      ? likely
      : await choose(
          'the text',
          '--text',
          likely,
          names.filter((name) => !gold.includes(name)),
        ));

  const { model = firstModel } = flags;
  const choices = {
    file,
    overrides: [...overrides, ...(begun ? plainInputs(begun, text) : [])],
    promptFile,
    template: begun?.template,
    gold,
    task: flags.task,
    text,
    model,
    modelAdvice: adviceOnLargerModel(model),
  };
  if (labels) {
    const { text: prompt, labelled, total } = await draftUnlabelledPrompt({ ...choices, labels }, files);
    await writeOutput(output, { parts: [prompt] });
    print(showPath(promptFile));
    if (begun) await warnOfProblems(promptFile, prompt, files);
    const state = labelled ? `${count(labelled)} of ${count(total, 'row')} have gold` : 'No row has gold yet';
    const next =
      labelled < total
        ? 'Open the prompt in VS Code, and click Label Rows above its first line. Then'
        : 'To run it';
    warn(
      `It reads ${quoteAll(text)}. ${state} in the column ${quoteAll(gold)}. ${next}: assay eval ${showPath(promptFile)}`,
    );
    return exitStatus.done;
  }
  const written = await firstPrompt(choices, files).catch(withFlagsToSettle);
  await writeOutput(output, { parts: [written.text] });
  print(showPath(promptFile));
  if (written.note) warn(written.note);
  if (begun) await warnOfProblems(promptFile, written.text, files);
  const more = flags.label ? [] : survey.extracted.filter((name) => !gold.includes(name));
  if (more.length)
    warn(
      `The values of ${quoteAll(more)} appear in the text. To extract them too, as fields of a JSON reply, repeat --label for each gold column.`,
    );
  warn(
    `It reads ${quoteAll(text)}, and is measured against ${quoteAll(gold)}. To run it: assay eval ${showPath(promptFile)}`,
  );
  return exitStatus.done;
}

/** An application's template can need what no flag gives, such as the value of a variable that is no column. */
async function warnOfProblems(file: string, text: string, files: Files): Promise<void> {
  const { diagnostics } = await checkFile({ file, text, overrides: [] }, files);
  const own = templateFilesOf(file, text, files);
  const problems = diagnostics.filter(({ place }) => place && own.includes(place.file));
  if (problems.some(isError)) warn(`Before it can run, fix this in ${showPath(file)}:`);
  diagnosticLines(problems).forEach(warn);
}

/** There is no prompt yet to write a setting into, so each doubt about gold says how to give it here. */
function withFlagsToSettle(thrown: unknown): never {
  throw new InputError(
    diagnosticsIn(thrown).map((diagnostic) => {
      const { detail, message } = diagnostic;
      if (detail?.code !== 'doubtfulGold') return diagnostic;
      const flag = (label: string) => `--set 'data.relabel.${detail.value}=${scalarText(label)}'`;
      const ways = settlements(detail).map(({ title, label }) => `\n  ${title}: ${flag(label)}`);
      return { ...diagnostic, message: message + ways.join('') };
    }),
  );
}

/** Asks on a terminal. Elsewhere it takes the guess, and says so. */
async function choose(what: string, flag: string, guess: string[], columns: string[]): Promise<string[]> {
  // All of them, since any may be the answer.
  const known = `The columns are ${columns.map(quote).join(', ')}.`;
  if (process.stdin.isTTY && process.stderr.isTTY) {
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const answer = (
      await terminal.question(printable(`${known}\nWhich holds ${what}? [${guess.join(', ')}] `))
    ).trim();
    terminal.close();
    if (answer) return columns.includes(answer) ? [answer] : answer.split(/\s*,\s*/);
  } else if (guess.length)
    warn(`${quoteAll(guess)} is a guess at ${what}, which ${flag} overrides. ${known}`);
  if (guess.length) return guess;
  throw inputError(
    undefined,
    `No column looks like ${what}. Name it with ${flag}. ${known} For a file with no gold yet, list the labels that you will give, as in --labels spam,other.`,
  );
}
