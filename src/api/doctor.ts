import { availableParallelism, cpus, release } from 'node:os';
import { version } from '../../package.json';
import type { LocalModel } from '../core/models/ports';
import type { Work } from '../core/work';
import { tryOnCpu, tryOnGpu, type TriedWay } from '../node/models/examination';
import { findGpu } from '../node/models/gpuCheck';
import { explainFor } from '../node/models/localModel';
import { modelLocations } from '../node/models/locations';
import { machineMemory } from '../node/models/room';
import { openRunnable } from '../node/models/runnable';
import type { Host } from './host';

export type DoctorsReport = Awaited<ReturnType<typeof examineMachine>>;

/** Which devices there are, and with `model`, how it runs on each.  */
export async function examineMachine(model: LocalModel | undefined, host: Host, work: Work) {
  const { engine } = host;
  const modelHost = {
    engine,
    locations: modelLocations(process.env),
    hubToken: await host.hubToken(),
    ...host.consent(),
  };
  const gpus = {
    'ONNX Runtime': await findGpu('ONNX Runtime', host, work),
    'llama.cpp': await findGpu('llama.cpp', host, work),
  };
  const tryModel = async (named: LocalModel) => {
    const runnable = await openRunnable(named, modelHost, work, () => undefined);
    const ways: TriedWay[] = [await tryOnCpu(runnable, modelHost, work)];
    if (runnable.gpu)
      for await (const way of tryOnGpu(runnable, gpus[runnable.gpu.library], modelHost, work)) ways.push(way);
    return { name: named.id, weights: runnable.weights, ways };
  };
  return {
    version,
    node: process.version,
    system: `${process.platform}-${process.arch} ${release()}`,
    processor: cpus()[0]?.model.trim() ?? 'an unknown processor',
    cores: availableParallelism(),
    memory: machineMemory(),
    gpus,
    model: model && (await tryModel(model).catch(explainFor(model))),
  };
}
