import { Tensor } from 'onnxruntime-node';
import { Graph } from './onnxGraph';
import { openSession, runGraph } from './session';

interface Rows {
  rows: number;
  columns: number;
  values: Float32Array;
}

/** Gives a function for the dot product of each row of one matrix with each row of another, on every core. */
export async function openProducts(): Promise<(first: Rows, second: Rows) => Promise<Rows>> {
  const graph = new Graph();
  const inputs = ['first', 'second'].map((name) => graph.input(name, 'float32', [`${name}Rows`, 'columns']));
  graph.output('products', graph.op('Gemm', inputs, { transB: 1 }));
  // An arena would keep the memory of the largest product for good.
  const session = await openSession(graph.encode(), 'cpu', { enableCpuMemArena: false });
  const tensorOf = ({ rows, columns, values }: Rows) => new Tensor('float32', values, [rows, columns]);
  return async (first, second) => {
    const output = await runGraph(session, { first: tensorOf(first), second: tensorOf(second) });
    return { rows: first.rows, columns: second.rows, values: output('products') };
  };
}
