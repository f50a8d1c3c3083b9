import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readSpec } from '../../src/engine/checkpoint/spec';
import type { EngineProcess } from '../../src/node/engine/engineProcess';
import { Devices } from '../../src/node/models/devices';
import { modelLocations } from '../../src/node/models/locations';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';

const work = { signal: new AbortController().signal, onActivity: () => undefined };

/** A machine whose GPU takes `seconds` for what the CPU does in 1, and is off by `error`. No software adapter is fast. */
function machineWith(gpu: { seconds: number; error: number }) {
  let provider = '';
  const seen = { searches: 0 };
  const engine = {
    alone(kind: string, request: { target: string }) {
      if (kind === 'build') mkdirSync(request.target, { recursive: true });
      else seen.searches++;
      return Promise.resolve({ provider: 'webgpu', speedUp: 5 });
    },
    load: (request: { provider: string }) => Promise.resolve(Boolean((provider = request.provider))),
    *ask() {
      const { seconds, error } = provider === 'cpu' ? { seconds: 1, error: 0 } : gpu;
      yield { seconds, logProbabilities: [-1, -2 + error] };
    },
    stop: () => undefined,
  } as unknown as EngineProcess;
  const folder = referenceModel('llama');
  const checkpoint = {
    name: 'm',
    folder,
    revision: '1',
    weights: 'int8',
    route: { spec: readSpec(folder) },
  } as const;
  const host = { engine, locations: modelLocations({ ASSAY_CACHE: scratchFolder() }), hubToken: undefined };
  return { seen, devices: () => new Devices(checkpoint, host) };
}

test.each([
  [{ seconds: 0.2, error: 0.001 }, 'webgpu'],
  [{ seconds: 2, error: 0 }, 'cpu'],
  [{ seconds: 0.2, error: 0.5 }, 'cpu'],
])('with a GPU of %j, auto chooses %s, once', async (gpu, expected) => {
  const { devices, seen } = machineWith(gpu);
  expect([await devices().choose('auto', work), await devices().choose('auto', work)]).toEqual([
    expected,
    expected,
  ]);
  expect(seen.searches).toBe(1);
});

test('a chosen GPU that goes wrong later is refused, and auto then takes the CPU', async () => {
  const gpu = { seconds: 0.2, error: 0 };
  const { devices } = machineWith(gpu);
  expect(await devices().choose('auto', work)).toBe('webgpu');
  gpu.error = 1;
  await expect(devices().load('webgpu', work)).rejects.toThrow(/wrong results/);
  expect(await devices().choose('auto', work)).toBe('cpu');
});
