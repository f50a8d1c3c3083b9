import { mkdir, truncate, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { readSpec } from './checkpoint/spec';
import { TensorSource } from './checkpoint/tensorSource';
import { addDecoder } from './graph/decoderGraph';
import { Graph, graphFile, weightsFile } from './graph/graph';
import { Projector } from './graph/projector';
import type { Weights } from './weights/conversion';
import { convertAll } from './weights/convertAll';

export interface BuildRequest {
  checkpoint: string;
  weights: Weights;
  /** The folder to write. */
  target: string;
}

/** Writes a checkpoint's ONNX graph and its converted weights. */
export async function buildModel(
  { checkpoint, weights, target }: BuildRequest,
  options: { workerScript: string; onProgress: (share: number) => void },
): Promise<void> {
  const graph = new Graph();
  const projector = new Projector(graph, weights);
  addDecoder(readSpec(checkpoint), { graph, projector, tensors: new TensorSource(checkpoint) });

  const file = path.join(target, weightsFile);
  await mkdir(target, { recursive: true });
  await writeFile(file, '');
  await truncate(file, graph.weightsSize);
  await convertAll(projector.conversions, { file, ...options });
  await writeFile(path.join(target, graphFile), graph.encode());
}
