#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { InputError, RunError } from '../core/diagnostics';
import { defaultLimits } from '../core/improve/budget';
import { evalCommand } from './evalCommand';
import { checkCommand, exportCommand, renderCommand } from './promptCommands';
import { applyProxyToFetch } from './proxy';
import { diagnosticLines, exitStatus, noteOutputError, warn } from './terminal';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

function exitWith<Arguments extends unknown[]>(command: (...given: Arguments) => number | Promise<number>) {
  return async (...given: Arguments) => {
    process.exitCode = await command(...given);
  };
}

/** For a command whose libraries the others should not wait for. */
function lazily<Arguments extends unknown[]>(load: () => Promise<(...given: Arguments) => Promise<number>>) {
  return exitWith(async (...given: Arguments) => (await load())(...given));
}

const program = new Command('assay')
  .description('Measure classification prompts on labelled data.')
  .version(version)
  .hook('preAction', applyProxyToFetch)
  .exitOverride();

const setOption = [
  '--set <key=yaml>',
  'change a setting, as in data.limit=50 (repeatable)',
  collect,
] as const;
const remoteOption = [
  '--allow-remote <origin>',
  'agree to send rows to this server (repeatable)',
  collect,
] as const;
const readOption = [
  '--allow-read <path>',
  'agree to send a server text from this file or folder outside the workspace (repeatable)',
  collect,
] as const;
const otherData = new Option(
  '--data <file>',
  'judge the prompt on this file, with its own examples and labels',
);
const dryRunOption = () =>
  new Option('--dry-run', 'say the requests, tokens, time and cost, and run nothing');
const byOption = [
  '--by <column>',
  'also give the figures for each value of this column (repeatable)',
  collect,
] as const;
// Commander takes --no-worse-than for the negation of a flag, unless it is told otherwise.
const noWorseOption = Object.assign(
  new Option('--no-worse-than <file>', 'exit with 1 if the metric is clearly worse than in this saved file'),
  { negate: false },
);
const onAllRows = ['min', 'max', 'save', 'noWorseThan', 'quantization'];
const forceOption = ['--force', 'replace the output file even if it holds other work'] as const;

function promptCommand(usage: string, description: string, data = otherData): Command {
  return program
    .command(usage)
    .description(description)
    .option('--model <id>', "use this model in place of the prompt's")
    .addOption(data)
    .option(...setOption);
}

program
  .command('init <data>')
  .description('write a first prompt for a dataset')
  .option('--out <file>', "the prompt to write; by default beside the data, with the data's name")
  .option(...forceOption)
  .option(
    '--label <column>',
    'the column with the gold label; repeat it for JSON fields, or for a column for each label',
    collect,
  )
  .addOption(
    new Option('--task <task>', 'the kind of answer, where the gold does not show it').choices([
      'single',
      'multiple',
      'graded',
      'text',
    ]),
  )
  .option('--labels <a,b>', 'the labels, with commas between them, for a file that has no gold yet')
  .option('--text <column>', 'a column that the model should read (repeatable)', collect)
  .option('--template <file>', "an application's prompt file to measure, in place of new messages")
  .option('--model <id>', 'the model to name')
  .option(...setOption)
  .action(lazily(async () => (await import('./initCommand')).initCommand));

promptCommand('eval <file>', 'evaluate a prompt on its data, or a study')
  .option('--test', 'evaluate the test part of data.split, in place of the dev part')
  .option('--limit <n>', 'evaluate a seeded, stratified sample of this many rows')
  .addOption(
    new Option('--sample', 'a quick run on 50 rows, which no full run is compared with').conflicts([
      'mistakes',
      ...onAllRows,
    ]),
  )
  .addOption(
    new Option('--mistakes', "evaluate only the last run's mistakes, which is no fair estimate").conflicts([
      'stability',
      'by',
      ...onAllRows,
    ]),
  )
  .option('--quantization', "compare the prompt's weights with float32, on a sample")
  .option('--no-cache', 'ask the model afresh')
  .option(...remoteOption)
  .option(...readOption)
  .option('--rows <out>', "write each row's result to a .csv, .tsv, .jsonl or .xlsx file")
  .option(...forceOption)
  .option('--min <figure=value>', 'exit with 1 below this, as in macroF1=0.8 (repeatable)', collect)
  .option('--max <figure=value>', 'exit with 1 above this, as in unparsed=0 (repeatable)', collect)
  .option('--save <file>', "write the rows' outcomes to a small file, for --no-worse-than")
  .addOption(noWorseOption)
  .option(...byOption)
  .option('--stability', 'also say how many rows flip after changes that should not matter')
  .addOption(dryRunOption().conflicts(['rows', 'min', 'max', 'save', 'noWorseThan']))
  .option('--json', 'print the figures as JSON')
  .action(exitWith(evalCommand));

program
  .command('improve <file>')
  .description('search for a better prompt, without the test part')
  .requiredOption('--out <new>', 'the .prompty file to write')
  .option('--minutes <n>', 'how long to search', String(defaultLimits.minutes))
  .option('--plain', 'keep to changes that "assay export" can carry')
  .option('--writer <model>', 'a model that writes instructions and rules, as in the model setting')
  .option('--requests <n>', 'the most requests to send to servers', String(defaultLimits.requests))
  .option('--model <id>', "use this model in place of the prompt's")
  .option(...setOption)
  .option(...forceOption)
  .option(...remoteOption)
  .option(...readOption)
  .option('--json', 'print the result as JSON')
  .action(lazily(async () => (await import('./improveCommand')).improveCommand));

promptCommand(
  'label <file>',
  "label a file's rows, with a prompt or a frozen classifier",
  new Option('--data <in>', 'the file to label').makeOptionMandatory(),
)
  .option('--out <out>', 'the .csv, .tsv, .jsonl or .xlsx file to write')
  .option('--shares', "estimate each label's true share, from the model's mistakes on the labelled rows")
  .addOption(dryRunOption())
  .option('--json', 'print the summary as JSON')
  .option(...forceOption)
  .option('--no-cache', 'ask the model afresh')
  .option(...remoteOption)
  .option(...readOption)
  .action(lazily(async () => (await import('./labelCommand')).labelCommand));

program
  .command('freeze <file>')
  .description('write the classifier that was measured into one file, which needs no dataset')
  .requiredOption('--out <file>', 'the .assay.json file to write')
  .option('--model <id>', "use this model in place of the prompt's")
  .option(...setOption)
  .option(...forceOption)
  .option(...remoteOption)
  .option(...readOption)
  .action(lazily(async () => (await import('./freezeCommand')).freezeCommand));

program
  .command('serve <file>')
  .description('answer over HTTP with a frozen classifier')
  .option('--port <n>', 'the port; with 0, the system chooses', '8642')
  .option(
    '--host <address>',
    'the address to listen on; beyond this machine, ASSAY_SERVE_KEY must be set',
    '127.0.0.1',
  )
  .option('--allow-host <name>', 'a further name that it is reached by (repeatable)', collect)
  .option(...remoteOption)
  .action(lazily(async () => (await import('./serveCommand')).serveCommand));

program
  .command('data <file>')
  .description("describe a dataset, or a prompt's: how it is read, its columns and its labels")
  .option(...setOption)
  .option('--json', 'print the description as JSON')
  .addOption(new Option('--jsonl', 'print { line, values } for each row').conflicts('json'))
  .addOption(new Option('--sample <n>', 'draw this many rows to label').conflicts(['json', 'jsonl']))
  .option('--seed <n>', 'chooses the sample', '0')
  .option('--out <file>', 'the .csv, .tsv, .jsonl or .xlsx file for the sample')
  .option(...forceOption)
  .action(lazily(async () => (await import('./dataCommand')).dataCommand));

promptCommand('render <file>', 'print the messages for one row, with no model loaded')
  .option('--row <n>', "the row's number, from 1", '1')
  .option('--json', 'print the messages as JSON')
  .action(exitWith(renderCommand));

promptCommand('check <files...>', 'report mistakes in prompts and their data').action(exitWith(checkCommand));

promptCommand('export <file>', 'print a plain Prompty file, with the labels and examples written in').action(
  exitWith(exportCommand),
);

program
  .command('compare <first> <second>')
  .description('compare two runs, row by row: the second against the first')
  .option('--json', 'print JSON')
  .action(lazily(async () => (await import('./compareCommand')).compareCommand));

program
  .command('report <runs...>')
  .description("print a report on one run, on several, or on a study's")
  .addOption(new Option('--format <format>').choices(['html', 'md', 'latex', 'csv']).default('md'))
  .addOption(
    new Option(
      '--rows <which>',
      'for csv; by default the mistakes of one run, or all rows of several',
    ).choices(['mistakes', 'disagreements', 'all']),
  )
  .option(...byOption)
  .option('--methods', 'add a paragraph and an appendix with all that is needed to repeat the run')
  .action(lazily(async () => (await import('./reportCommand')).reportCommand));

const runs = program
  .command('runs')
  .description('list stored runs')
  .option('--json', 'print JSON')
  .action(lazily(async () => (await import('./runsCommand')).listRuns));
runs
  .command('show <id>')
  .description("print a stored run's report")
  .action(exitWith(async (id: string) => (await import('./runsCommand')).showRun(id, runs.opts())));
runs
  .command('remove <ids...>')
  .description('remove runs; cached answers stay')
  .action(lazily(async () => (await import('./runsCommand')).removeRuns));

program
  .command('store')
  .description('show how much disk the runs and cached answers take')
  .option('--json', 'print JSON')
  .action(lazily(async () => (await import('./storeCommand')).showStore))
  .command('prune')
  .description('remove older runs, cached answers or both')
  .option('--keep <n>', "keep each prompt's and study's last n evaluations")
  .option('--cache', 'remove the cached answers, embeddings, hidden states and readouts')
  .action(lazily(async () => (await import('./storeCommand')).pruneStore));

program
  .command('models')
  .description('list stored models, and suggest some that fit this machine')
  .option('--json', 'print JSON')
  .action(lazily(async () => (await import('./modelsCommand')).listModels))
  .command('remove <ids...>')
  .description("remove models' downloads and builds")
  .action(lazily(async () => (await import('./modelsCommand')).removeModels));

program
  .command('doctor')
  .description('report the devices, whether each agrees with the CPU, and its speed')
  .option('--model <id>', 'also try this model on each device')
  .option('--json', 'print JSON')
  .action(lazily(async () => (await import('./doctorCommand')).doctorCommand));

process.stdout.on('error', noteOutputError);
// There is nowhere left to say so.
process.stderr.on('error', () => undefined);

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? exitStatus.done : exitStatus.badInput;
  } else if (error instanceof InputError) {
    diagnosticLines(error.diagnostics).forEach(warn);
    process.exitCode = exitStatus.badInput;
  } else {
    warn(error instanceof RunError ? error.message : String((error as Error).stack ?? error));
    process.exitCode = exitStatus.unfinished;
  }
});
