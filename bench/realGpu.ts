import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Command } from 'commander';
import { messageOf } from '../src/core/diagnostics';
import { chatTokenizerIn } from '../src/engine/text/folderVocabulary';
import { EngineProcess } from '../src/node/engine/engineProcess';
import type { ModelHost } from '../src/node/models/checkpoint';
import { tryOnGpu } from '../src/node/models/examination';
import { findGpu } from '../src/node/models/gpuCheck';
import { modelLocations } from '../src/node/models/locations';
import { openRunnable } from '../src/node/models/runnable';
import { fewShotRequest, trueShapes, writeRandomCheckpoint } from './randomCheckpoint';
import { scoreWithTorch } from './torchPeer';

// The program in the archive of `npm run gpu-archive`. It prints each figure at once, in case it is stopped.

interface Flags {
  shapes: string;
  layers: string;
  rows: string;
  shared: string;
  weights: 'int8' | 'int4';
  python: string;
  torchDevice: string;
}

const start = performance.now();
const say = (line: string) =>
  console.log(`${((performance.now() - start) / 1000).toFixed(0).padStart(4)} s  ${line}`);
const work = { signal: new AbortController().signal, onActivity: () => undefined };

async function measure(checkpoint: string, host: ModelHost, flags: Flags): Promise<void> {
  const found = await findGpu('ONNX Runtime', host, work);
  say(`WebGPU: ${JSON.stringify(found)}`);
  if (!found.provider) return;
  const named = { kind: 'local', id: checkpoint, path: checkpoint, weights: flags.weights } as const;
  const model = await openRunnable(named, host, work, () => undefined);
  await model.gpu!.loads(found.provider, work);
  say(`Built as ${model.weights}`);
  const request = fewShotRequest(Number(flags.rows), Number(flags.shared));
  for await (const tried of tryOnGpu(model, found, host, work)) {
    say(JSON.stringify(tried));
    if (!tried.agrees) continue;
    const before = performance.now();
    for await (const update of host.engine.ask('score', request, work.signal))
      if ('results' in update && update.results.some((result) => 'failure' in result))
        throw new Error('A row failed.');
    const speed = (1000 * request.prompts.length) / (performance.now() - before);
    say(`Assay in ${tried.way}: ${speed.toFixed(2)} rows a second, the shared prefix included`);
    // A run would stop at this way too.
    break;
  }
}

async function measureTorch(checkpoint: string, scratch: string, flags: Flags): Promise<void> {
  const { prompts, answers } = fewShotRequest(Number(flags.rows), Number(flags.shared));
  const tokenizer = chatTokenizerIn(checkpoint);
  const { way, batch, seconds } = await scoreWithTorch({
    python: flags.python,
    peers: __dirname,
    scratch,
    checkpoint,
    device: flags.torchDevice,
    ways: ['bfloat16'],
    prompts: prompts.map((messages) => tokenizer.encodeChat(messages)),
    answers: answers.map((answer) => tokenizer.encodeText(answer)[0]!),
  });
  say(`PyTorch in ${way}, ${batch} rows a batch: ${(prompts.length / seconds).toFixed(2)} rows a second`);
}

async function main(flags: Flags): Promise<void> {
  const report = (error: unknown) => {
    say(`Failed: ${messageOf(error)}`);
    process.exitCode = 1;
  };
  for (const name of flags.shapes.split(',') as (keyof typeof trueShapes)[]) {
    const scratch = mkdtempSync(path.join(tmpdir(), 'assay-gpu-'));
    const checkpoint = path.join(scratch, name);
    const engine = new EngineProcess({ script: path.join(__dirname, 'engine.js') });
    writeRandomCheckpoint(checkpoint, trueShapes[name], Number(flags.layers));
    say(`${name}'s shape with ${flags.layers} layers, and random weights`);
    await measure(
      checkpoint,
      { engine, locations: modelLocations({ ASSAY_CACHE: scratch }), hubToken: undefined },
      flags,
    ).catch(report);
    engine.stop();
    await measureTorch(checkpoint, scratch, flags).catch(report);
    rmSync(scratch, { recursive: true });
  }
}

void new Command('run')
  .option('--shapes <names>', 'which models to imitate', Object.keys(trueShapes).join())
  .option('--layers <n>', 'fewer than 32 make a quick trial', '32')
  .option('--rows <n>', 'how many rows to score', '600')
  .option('--shared <n>', 'the tokens that all rows share', '400')
  .option('--weights <kind>', 'int8 or int4', 'int8')
  .option('--python <path>', 'a Python that has torch and transformers', 'python3')
  .option('--torch-device <name>', 'cuda or cpu', 'cuda')
  .action(main)
  .parseAsync();
