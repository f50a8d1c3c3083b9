import { Tensor } from 'onnxruntime-node';
import { Graph, type FloatType } from './onnxGraph';
import type { GpuSearch, Provider } from './provider';
import { openSession, runGraph } from './session';

const products = 8;
// A call of a GPU costs a few milliseconds whatever it does, so the work grows until it takes much longer.
const sizes = [64, 128, 256, 512, 1024, 2048, 4096];
const enoughMilliseconds = 50;
// The values are about 0.02.
const allowedGap = 1e-5;

/** Finds a GPU that ONNX Runtime can use, in a second or two, and before any model is built for it. */
export async function findWebGpu(): Promise<GpuSearch> {
  try {
    const [onGpu, onCpu] = [await multiply('webgpu', sizes[0]!), await multiply('cpu', sizes[0]!)];
    const gap = onCpu.values.reduce(
      (most, value, i) => Math.max(most, Math.abs(value - onGpu.values[i]!)),
      0,
    );
    const hasHalf = await multiply('webgpu', sizes[0]!, 'float16').then(
      () => true,
      () => false,
    );
    return {
      provider: 'webgpu',
      hasHalf,
      products: { gpu: await speedOf('webgpu'), cpu: await speedOf('cpu'), gap, agrees: gap < allowedGap },
    };
  } catch (error) {
    // The message begins with a place in ONNX Runtime's source.
    const firstLine = (error as Error).message.trim().split('\n')[0]!;
    return { provider: null, reason: firstLine.replace(/^.* was false\. /, '').slice(-200) };
  }
}

/** In GFLOP a second. */
async function speedOf(provider: Provider): Promise<number> {
  let speed = 0;
  for (const size of sizes) {
    const { milliseconds } = await multiply(provider, size);
    speed = Math.max(speed, (2 * products * size ** 3) / milliseconds / 1e6);
    if (milliseconds >= enoughMilliseconds) break;
  }
  return speed;
}

/** Only a corner of the matrix is sent, and only a row comes back, so that copying is not timed. */
async function multiply(provider: Provider, size: number, type: FloatType = 'float32') {
  const side = sizes[0]!;
  const graph = new Graph();
  const corner = graph.input('corner', 'float32', [side, side]);
  const matrix = graph.cast(graph.op('Tile', [corner, graph.integers(size / side, size / side)]), type);
  let value = matrix;
  for (let i = 0; i < products; i++) value = graph.op('MatMul', [value, matrix]);
  graph.output('row', graph.cast(graph.op('Gather', [value, graph.integers(0)]), 'float32'));
  const session = await openSession(graph.encode(), provider, { logSeverityLevel: 4 });
  // Each row adds up to about 1, so powers of the matrix neither grow nor vanish.
  const entries = Float32Array.from({ length: side * side }, (_, i) => (1 + Math.sin(i * i)) / size);
  const feeds = { corner: new Tensor('float32', entries, [side, side]) };
  await runGraph(session, feeds);
  const start = performance.now();
  const values = (await runGraph(session, feeds))('row');
  const milliseconds = performance.now() - start;
  await session.release();
  return { values, milliseconds };
}
