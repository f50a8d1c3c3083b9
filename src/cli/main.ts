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
  'agree to send text to a server from this file or folder outside the workspace (repeatable)',
  collect,
] as const;
const otherData = new Option(
  '--data <file>',
  "use the rows of this file; examples and labels still come from the prompt's own data",
);
const dryRunOption = () =>
  new Option('--dry-run', 'estimate the requests, tokens, time and cost, without running anything');
const byOption = [
  '--by <column>',
  'also give the figures for each value of this column (repeatable)',
  collect,
] as const;
// Commander takes --no-worse-than for the negation of a flag, unless it is told otherwise.
const noWorseOption = Object.assign(
  new Option(
    '--no-worse-than <file>',
    'exit with 1 if the metric is clearly worse than in this file from --save',
  ),
  { negate: false },
);
const onAllRows = ['min', 'max', 'save', 'noWorseThan', 'quantization'];
const forceOption = [
  '--force',
  'overwrite the output file, even if Assay did not write it or it was edited',
] as const;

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
  .option(
    '--out <file>',
    'the .prompty file to write; by default it is named after the dataset and put beside it',
  )
  .option(...forceOption)
  .option(
    '--label <column>',
    'the column with the correct (gold) label; repeat it if each JSON field or each label has its own column',
    collect,
  )
  .addOption(
    new Option('--task <task>', 'the kind of answer; by default it is guessed from the gold labels').choices([
      'single',
      'multiple',
      'graded',
      'text',
    ]),
  )
  .option('--labels <a,b>', 'the labels, separated by commas, for a file that is not labelled yet')
  .option('--text <column>', 'a column that the model should read (repeatable)', collect)
  .option('--template <file>', "measure your application's own prompt file, instead of writing new messages")
  .option('--model <id>', 'the model that the prompt will use')
  .option(...setOption)
  .action(lazily(async () => (await import('./initCommand')).initCommand));

promptCommand(
  'eval <file>',
  'evaluate a prompt on its data, or run a study that compares prompts and settings',
)
  .option('--test', 'evaluate the held-out test part of data.split, instead of the dev part')
  .option('--limit <n>', 'evaluate a stratified sample of this many rows, the same ones each time')
  .addOption(
    new Option(
      '--sample',
      'evaluate 50 rows for a quick look; later full runs are not compared with this one',
    ).conflicts(['mistakes', ...onAllRows]),
  )
  .addOption(
    new Option(
      '--mistakes',
      "evaluate only the last run's mistakes; this is not a fair estimate of accuracy",
    ).conflicts(['stability', 'by', ...onAllRows]),
  )
  .option('--quantization', "compare the model's quantized weights with float32, on a sample")
  .option('--no-cache', 'ask the model again, instead of using cached answers')
  .option(...remoteOption)
  .option(...readOption)
  .option('--rows <out>', "write each row's result to a .csv, .tsv, .jsonl or .xlsx file")
  .option(...forceOption)
  .option(
    '--min <figure=value>',
    'exit with 1 if the figure is below this value, as in macroF1=0.8 (repeatable)',
    collect,
  )
  .option(
    '--max <figure=value>',
    'exit with 1 if the figure is above this value, as in unparsed=0 (repeatable)',
    collect,
  )
  .option(
    '--save <file>',
    "save each row's outcome in a small file, to compare with later using --no-worse-than",
  )
  .addOption(noWorseOption)
  .option(...byOption)
  .option(
    '--stability',
    'also count the predictions that change after edits that should not matter, such as typos',
  )
  .addOption(dryRunOption().conflicts(['rows', 'min', 'max', 'save', 'noWorseThan']))
  .option('--json', 'print the figures as JSON')
  .action(exitWith(evalCommand));

program
  .command('improve <file>')
  .description('search for a better prompt; the search never sees the test part')
  .requiredOption('--out <new>', 'the .prompty file to write')
  .option('--minutes <n>', 'how many minutes to search for', String(defaultLimits.minutes))
  .option('--plain', 'make only changes that "assay export" can write into a plain Prompty file')
  .option(
    '--writer <model>',
    'a second model that writes instructions and rules; name it as in the model setting',
  )
  .option(
    '--requests <n>',
    'the maximum number of requests to send to servers',
    String(defaultLimits.requests),
  )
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
  .option(
    '--shares',
    "estimate each label's true share, correcting for the model's mistakes on your labelled data",
  )
  .addOption(dryRunOption())
  .option('--json', 'print the summary as JSON')
  .option(...forceOption)
  .option('--no-cache', 'ask the model again, instead of using cached answers')
  .option(...remoteOption)
  .option(...readOption)
  .action(lazily(async () => (await import('./labelCommand')).labelCommand));

program
  .command('freeze <file>')
  .description('save a prompt as a frozen classifier: one file that works without the dataset')
  .requiredOption('--out <file>', 'the .assay.json file to write')
  .option('--model <id>', "use this model in place of the prompt's")
  .option(...setOption)
  .option(...forceOption)
  .option(...remoteOption)
  .option(...readOption)
  .action(lazily(async () => (await import('./freezeCommand')).freezeCommand));

program
  .command('serve <file>')
  .description('serve a frozen classifier over HTTP')
  .option('--port <n>', 'the port to listen on; 0 picks a free one', '8642')
  .option(
    '--host <address>',
    'the address to listen on; if other machines can reach it, set ASSAY_SERVE_KEY',
    '127.0.0.1',
  )
  .option('--allow-host <name>', 'also accept requests for this host name (repeatable)', collect)
  .option(...remoteOption)
  .action(lazily(async () => (await import('./serveCommand')).serveCommand));

program
  .command('data <file>')
  .description("describe a dataset, or a prompt's data: how it is read, its columns and its labels")
  .option(...setOption)
  .option('--json', 'print the description as JSON')
  .addOption(new Option('--jsonl', 'print each row as one line of JSON: { line, values }').conflicts('json'))
  .addOption(
    new Option(
      '--sample <n>',
      'write a random sample of this many rows to --out, for you to label',
    ).conflicts(['json', 'jsonl']),
  )
  .option('--seed <n>', 'the random seed for --sample', '0')
  .option('--out <file>', 'the .csv, .tsv, .jsonl or .xlsx file for the sample')
  .option(...forceOption)
  .action(lazily(async () => (await import('./dataCommand')).dataCommand));

promptCommand('render <file>', 'print the messages for one row, with no model loaded')
  .option('--row <n>', "the row's number, from 1", '1')
  .option('--json', 'print the messages as JSON')
  .action(exitWith(renderCommand));

promptCommand(
  'check <files...>',
  'report errors and warnings in prompts and their data, without running a model',
).action(exitWith(checkCommand));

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
  .description('print a report on one run, several runs or a study')
  .addOption(
    new Option('--format <format>', 'the format of the report')
      .choices(['html', 'md', 'latex', 'csv'])
      .default('md'),
  )
  .addOption(
    new Option(
      '--rows <which>',
      'the rows of a csv report; by default the mistakes of one run, or all rows of several runs',
    ).choices(['mistakes', 'disagreements', 'all']),
  )
  .option(...byOption)
  .option('--methods', 'add a methods paragraph, and an appendix with everything needed to repeat the run')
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
  .description('show how much disk space the runs and cached answers use')
  .option('--json', 'print JSON')
  .action(lazily(async () => (await import('./storeCommand')).showStore))
  .command('prune')
  .description('remove older runs, cached answers or both')
  .option('--keep <n>', 'keep the last n complete evaluations of each prompt or study, and remove older runs')
  .option('--cache', 'remove the cached answers, embeddings, hidden states and learned classifiers')
  .action(lazily(async () => (await import('./storeCommand')).pruneStore));

program
  .command('models')
  .description('list stored models, and suggest some that fit this machine')
  .option('--json', 'print JSON')
  .action(lazily(async () => (await import('./modelsCommand')).listModels))
  .command('remove <ids...>')
  .description('remove the downloaded and converted files of these models')
  .action(lazily(async () => (await import('./modelsCommand')).removeModels));

program
  .command('doctor')
  .description("list this machine's CPU and GPUs, and check each GPU's speed and results")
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
