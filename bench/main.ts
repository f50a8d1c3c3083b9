import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { Argument, Command } from 'commander';
import { gpuCounts } from './gpuCounts';
import { gepa, improve, mipro, plain, setfit } from './improving';
import { fitting, learn } from './learning';
import { labelRows } from './labelRows';
import { limits } from './limits';
import { manyRows } from './manyRows';
import { building, large, longPrompt } from './memory';
import { baseline, server } from './others';
import { resultsPage } from './page';
import { serving } from './serving';
import { severalLabels, tagging } from './severalLabels';
import { shares } from './shares';
import { answers, cancel, edit, neighbours } from './sharing';
import { generation, gguf, scoring, torch } from './speed';
import { statistics } from './statistics';
import { typing } from './typing';
import { weights } from './weights';
import type { Options } from './workbench';

const benchmarks = {
  weights,
  scoring,
  generation,
  torch,
  gguf,
  answers,
  edit,
  neighbours,
  cancel,
  building,
  long: longPrompt,
  large,
  gpu: gpuCounts,
  rows: manyRows,
  limits,
  page: resultsPage,
  typing,
  server,
  baseline,
  learn,
  fitting,
  labels: severalLabels,
  tagging,
  improve,
  plain,
  setfit,
  mipro,
  gepa,
  statistics,
  shares,
  serving,
  labelRows,
};
type Name = keyof typeof benchmarks;

const withOwnData: Name[] = [
  'gpu',
  'fitting',
  'rows',
  'limits',
  'server',
  'statistics',
  'shares',
  'labelRows',
];

interface Flags {
  data: string;
  models: string;
  rows?: string;
  llamaServer?: string;
  gguf: string;
  store?: string;
  tasks?: string;
  python?: string;
}

async function main(chosen: Name[], flags: Flags): Promise<void> {
  const needsData = chosen.length === 0 || chosen.some((name) => !withOwnData.includes(name));
  if (needsData && !existsSync(flags.data))
    throw new Error(`There is no ${flags.data}. docs/performance.md says what it holds.`);
  const options: Options = {
    data: path.resolve(flags.data),
    scratch: mkdtempSync(path.join(tmpdir(), 'assay-bench-')),
    store: flags.store,
    tasks: flags.tasks?.split(','),
    python: flags.python,
    ggufFolder: flags.gguf,
    models: flags.models.split(','),
    rows: flags.rows === undefined ? undefined : Number(flags.rows),
    peer: flags.llamaServer === undefined ? undefined : { server: flags.llamaServer, ggufFolder: flags.gguf },
  };
  const usual: Name[] = options.peer ? ['weights', 'scoring', 'generation'] : ['weights'];
  console.log(`${availableParallelism()} cores of ${cpus()[0]!.model}, Node ${process.version}`);
  try {
    for (const name of chosen.length ? chosen : usual) {
      console.log(`\n# ${name}`);
      await benchmarks[name](options);
    }
  } finally {
    rmSync(options.scratch, { recursive: true, force: true });
  }
}

void new Command('npm run bench --')
  .addArgument(
    new Argument(
      '[benchmarks...]',
      'by default weights, and with a peer also scoring and generation',
    ).choices(Object.keys(benchmarks)),
  )
  .option(
    '--data <folder>',
    'the public datasets',
    path.join(process.env.ASSAY_SHARED ?? '../shared', 'data'),
  )
  .option('--store <folder>', 'for learn: keeps hidden states here, so that a second run only fits')
  .option('--tasks <names>', 'for improve and its peers: any of tickets, payees and banking77')
  .option('--python <path>', 'a Python that has the peer: torch and transformers, setfit, or dspy and optuna')
  .option('--models <sizes>', 'sizes of SmolLM2', '360M,1.7B')
  .option('--rows <n>', 'how many rows to score')
  .option('--llama-server <path>', "a native build of llama.cpp's server")
  .option('--gguf <folder>', 'holds SmolLM2-SIZE-Instruct-Q8_0.gguf', '.')
  .action(main)
  .parseAsync();
