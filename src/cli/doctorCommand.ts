import { existsSync } from 'node:fs';
import path from 'node:path';
import { examineMachine, type DoctorsReport } from '../api/doctor';
import { inputError } from '../core/diagnostics';
import { bytes } from '../core/format';
import { isHubId } from '../core/models/identity';
import type { LocalModel } from '../core/models/ports';
import { quote } from '../core/names';
import { alignColumns } from '../report/columns';
import { exitStatus, print, printJson } from './terminal';
import { TerminalHost } from './terminalHost';

export async function doctorCommand(flags: { model?: string; json?: boolean }): Promise<number> {
  const model = flags.model === undefined ? undefined : modelNamed(flags.model);
  const host = new TerminalHost(process.cwd());
  const report = await host.withProgress({}, (work) => examineMachine(model, host, work));
  if (flags.json) printJson(report);
  else print(sectionsOf(report).join('\n\n'));
  return exitStatus.done;
}

function modelNamed(id: string): LocalModel {
  if (existsSync(id)) return { kind: 'local', id, path: path.resolve(id) };
  if (isHubId(id)) return { kind: 'local', id };
  throw inputError(undefined, `--model ${quote(id)} is not a Hugging Face id, a folder or a GGUF file.`);
}

function sectionsOf({
  version,
  node,
  system,
  processor,
  cores,
  memory,
  gpus,
  model,
}: DoctorsReport): string[] {
  const machine = [
    `Assay ${version} on Node ${node}, ${system}`,
    `${cores} cores of ${processor}, with ${bytes(memory)} of memory`,
  ];
  const devices = Object.entries(gpus).map(([library, found]) => `${library}: ${describeGpu(found)}`);
  const ways = model?.ways.map(({ device, way, seconds, gap, allowed, agrees, error }) => [
    device,
    way,
    seconds === undefined ? '' : `${seconds.toFixed(2)} s`,
    error ??
      (gap === undefined
        ? ''
        : `${agrees ? 'yes' : 'NO'}: it differs by ${gap.toPrecision(2)}, and ${allowed!.toPrecision(2)} is allowed`),
  ]);
  return [
    machine.join('\n'),
    devices.join('\n'),
    model
      ? `${model.name} (${model.weights})\n${alignColumns([['Device', 'Runs as', 'Time for four rows', 'Agrees with the CPU'], ...ways!], 'llrl')}`
      : 'To try a model on each device, add --model and its name.',
  ];
}

function describeGpu(found: DoctorsReport['gpus']['llama.cpp']): string {
  if (!found.provider) return `no GPU (${found.reason})`;
  const { provider, name = 'a GPU', memory, hasHalf, products } = found;
  const traits = [`${name} through ${provider}`];
  if (memory !== undefined) traits.push(`with ${bytes(memory)}`);
  if (hasHalf !== undefined) traits.push(hasHalf ? 'with fp16' : 'without fp16');
  if (!products) return traits.join(', ');
  const { gpu, cpu, gap, agrees } = products;
  const agreement = agrees ? 'agree' : `DIFFER by ${gap.toPrecision(2)}`;
  return `${traits.join(', ')}\n  Matrix products: ${gpu.toFixed(1)} GFLOP/s on it, and ${cpu.toFixed(1)} on the CPU. The results ${agreement}.`;
}
