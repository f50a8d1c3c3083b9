import { Tensor } from 'onnxruntime-node';
import { Graph } from './onnxGraph';
import type { GpuProvider, Provider } from './provider';
import { openSession, runGraph } from './session';

export type GpuSearch =
  /** `speedUp` is against the CPU, on plain matrix products. */
  { provider: GpuProvider; speedUp: number } | { provider: null; reason: string };

const products = 8;
// A real GPU takes a few milliseconds for the small size, nearly all of it overhead. A software one is spared the large.
const [smallSize, largeSize] = [128, 512];
const hopelessMilliseconds = 40;

/** Finds a GPU that ONNX Runtime can use, in about a second, and before any model is built for it. */
export async function findGpu(): Promise<GpuSearch> {
  let reason = '';
  for (const provider of ['cuda', 'webgpu'] as const) {
    try {
      const small = await timeProducts(provider, smallSize);
      const size = small > hopelessMilliseconds ? smallSize : largeSize;
      const onGpu = size === smallSize ? small : await timeProducts(provider, size);
      return { provider, speedUp: (await timeProducts('cpu', size)) / onGpu };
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

async function timeProducts(provider: Provider, size: number): Promise<number> {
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
