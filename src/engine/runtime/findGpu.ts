import { Tensor } from 'onnxruntime-node';
import { Graph } from '../graph/graph';
import type { GpuProvider, Provider } from './provider';
import { openSession, runGraph } from './session';

export type GpuSearch =
  /** `speedUp` is against the CPU, on plain matrix products. */
  { provider: GpuProvider; speedUp: number } | { provider: null; reason: string };

const size = 512;
const products = 8;

/** Finds a GPU that ONNX Runtime can use, in about a second, and before any model is built for it. */
export async function findGpu(): Promise<GpuSearch> {
  let reason = '';
  for (const provider of ['cuda', 'webgpu'] as const) {
    try {
      const onGpu = await timeProducts(provider);
      return { provider, speedUp: (await timeProducts('cpu')) / onGpu };
    } catch (error) {
      // The message begins with a place in ONNX Runtime's source.
      reason = (error as Error).message
        .trim()
        .split('\n')[0]!
        .replace(/^.* was false\. /, '')
        .slice(-200);
    }
  }
  return { provider: null, reason };
}

async function timeProducts(provider: Provider): Promise<number> {
  const graph = new Graph();
  const input = graph.input('x', 'float32', [size, size]);
  let value = input;
  for (let i = 0; i < products; i++) value = graph.op('MatMul', [value, input]);
  graph.output('y', value);
  const session = await openSession(graph.encode(), provider, { logSeverityLevel: 4 });
  const feeds = { x: new Tensor('float32', new Float32Array(size * size).fill(1 / size), [size, size]) };
  await runGraph(session, feeds);
  const start = performance.now();
  await runGraph(session, feeds);
  const time = performance.now() - start;
  await session.release();
  return time;
}
