import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { DecoderSpec, LayerSpec } from '../../src/engine/checkpoint/decoderSpec';
import { readSpec } from '../../src/engine/checkpoint/spec';
import type { EngineProcess } from '../../src/node/engine/engineProcess';
import { Devices } from '../../src/node/models/devices';
import { modelLocations } from '../../src/node/models/locations';
import { throughOwnGraph } from '../../src/node/models/runnable';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';

const work = { signal: new AbortController().signal, onActivity: () => undefined };

interface Gpu {
  seconds: number;
  error: number;
  /** Added in fp16. */
  halfError?: number;
  memory?: number;
}

/** A machine whose GPU takes `seconds` for what the CPU does in 1, and is off by `error`. No software adapter is fast. */
function machineWith(gpu: Gpu, { rounding = 0, layers = 2 } = {}) {
  const seen = { searches: 0, loaded: { provider: '', arithmetic: '' }, loads: 0 };
  const engine = {
    alone(kind: string, request: string | { target: string }) {
      if (typeof request === 'object') mkdirSync(request.target, { recursive: true });
      if (request === 'llama.cpp') return Promise.resolve({ provider: 'vulkan', memory: gpu.memory ?? 8e9 });
      if (kind === 'findGpu') seen.searches++;
      return Promise.resolve({ provider: 'webgpu', products: { gpu: 5, cpu: 1 } });
    },
    load(request: typeof seen.loaded) {
      seen.loaded = request;
      seen.loads++;
      return Promise.resolve(true);
    },
    *ask() {
      const { provider, arithmetic } = seen.loaded;
      const rounded = arithmetic === 'exact' ? 0 : rounding;
      const error = gpu.error + (arithmetic === 'half' ? (gpu.halfError ?? 0) : 0);
      yield provider === 'cpu'
        ? { seconds: 1, logProbabilities: [-1, -2 + rounded] }
        : { seconds: gpu.seconds, logProbabilities: [-1, -2 - rounded - error] };
    },
    stop: () => undefined,
  } as unknown as EngineProcess;
  const folder = referenceModel('llama');
  const tiny = readSpec(folder) as DecoderSpec;
  const spec = {
    ...tiny,
    hidden: 4096,
    feedForward: 4096,
    layers: new Array<LayerSpec>(layers).fill(tiny.layers[0]!),
  };
  const checkpoint = { name: 'm', folder, revision: '1', weights: 'int8', route: { spec: tiny } } as const;
  const host = { engine, locations: modelLocations({ ASSAY_CACHE: scratchFolder() }), hubToken: undefined };
  const devices = () => new Devices(throughOwnGraph(checkpoint, spec, host, true), host);
  const choose = async (asked: 'auto' | 'gpu' = 'auto') => {
    const { provider, model } = await devices().choose(asked, work);
    return `${provider} ${model.weights}`;
  };
  const load = async () => devices().load(await devices().choose('auto', work), work);
  return { seen, choose, load };
}

test.each([
  [{ seconds: 0.2, error: 0.001 }, 'webgpu int8'],
  [{ seconds: 2, error: 0 }, 'cpu int8'],
  [{ seconds: 0.2, error: 0.5 }, 'cpu int8'],
  [{ seconds: 0.2, error: NaN }, 'cpu int8'],
])('with a GPU of %j, auto chooses %s, once', async (gpu, expected) => {
  const { choose, seen } = machineWith(gpu);
  expect([await choose(), await choose()]).toEqual([expected, expected]);
  expect(seen.searches).toBe(1);
});

test('a chosen GPU that goes wrong later is refused, and auto then takes the CPU', async () => {
  const gpu = { seconds: 0.2, error: 0 };
  const { choose, load } = machineWith(gpu);
  expect(await choose()).toBe('webgpu int8');
  gpu.error = 1;
  await expect(load()).rejects.toThrow(/wrong results/);
  expect(await choose()).toBe('cpu int8');
});

test.each([
  ['fp16 where it agrees', { halfError: 0 }, 0, 'half'],
  ['float32 where fp16 does not', { halfError: 0.1 }, 0, 'fast'],
  ['fp16 where it differs no more than rounding does on the CPU', { halfError: 0.1 }, 0.05, 'half'],
  ['no rounding where it would hide a fault', { halfError: 0 }, 0.6, 'exact'],
])('the GPU computes in %s, and later loads begin there', async (_, gpu, rounding, arithmetic) => {
  const { choose, load, seen } = machineWith({ seconds: 0.2, error: 0, ...gpu }, { rounding });
  await choose();
  seen.loads = 0;
  await load();
  expect(seen).toMatchObject({ loads: 1, loaded: { provider: 'webgpu', arithmetic } });
});

test.each([
  [{ memory: 8e9, seconds: 0.2 }, 'webgpu int8'],
  [{ memory: 3e9, seconds: 0.2 }, 'webgpu int4'],
  [{ memory: 3e9, seconds: 2 }, 'cpu int8'],
  [{ memory: 1e9, seconds: 0.2 }, 'cpu int8'],
])('a model of 2.5 billion weights beside a GPU of %j runs as %s', async (gpu, expected) => {
  const { choose } = machineWith({ error: 0, ...gpu }, { layers: 50 });
  expect([await choose(), await choose()]).toEqual([expected, expected]);
});

test('gpu refuses a model that cannot fit', async () => {
  const { choose } = machineWith({ error: 0, seconds: 0.2, memory: 1e9 }, { layers: 50 });
  await expect(choose('gpu')).rejects.toThrow("does not fit in the GPU's 1");
});
