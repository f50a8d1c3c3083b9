import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { readSpec } from '../checkpoint/spec';
import { TensorSource } from '../checkpoint/tensorSource';
import { writeOpenings } from '../decoding/openings';
import { addDecoder } from '../graph/decoderGraph';
import { addEncoder } from '../graph/encoderGraph';
import { cpuParts } from '../graph/cpuParts';
import { gpuParts } from '../graph/gpuParts';
import { Graph, weightsFile } from '../runtime/onnxGraph';
import { WeightedProjector, type Balances } from '../graph/weightedProjector';
import { chatTokenizerIn } from '../text/folderVocabulary';
import { arithmeticsFor, graphFileFor, type Weights } from '../weightFormats';
import { convertAll } from '../weights/conversion';
import { calibrate, type Calibration } from './calibration';

export interface BuildRequest {
  checkpoint: string;
  weights: Weights;
  forGpu: boolean;
  /** The folder to write. */
  target: string;
}

// About the share of a build's time that calibration takes.
const calibrationShare = 0.4;

/** Writes a checkpoint's ONNX graph and its converted weights, and yields the share done. */
export async function* buildModel({
  checkpoint,
  weights,
  forGpu,
  target,
}: BuildRequest): AsyncGenerator<number> {
  const spec = readSpec(checkpoint);
  const tensors = new TensorSource(checkpoint);
  const arithmetics = forGpu ? arithmeticsFor(spec.kind, weights) : [undefined];
  const assemble = (balances: Balances, arithmetic = arithmetics[0]) => {
    const graph = new Graph();
    const projector = new WeightedProjector(graph, { weights, arithmetic, balances });
    const parts = { graph, projector, tensors };
    // A head's errors reach the result undamped, so it keeps more bits.
    if (spec.kind === 'decoder')
      addDecoder(
        spec,
        { ...parts, device: (forGpu ? gpuParts : cpuParts)(graph, spec) },
        projector.with(weights === 'int4' ? 'int8' : weights),
      );
    else addEncoder(spec, parts, projector.with('float32'));
    return { graph, conversions: projector.conversions };
  };

  // Assembling reads no matrix, so a checkpoint that does not fit its config is refused before any long work.
  assemble(new Map());
  const calibration: Calibration = { balances: new Map(), openings: new Map() };
  let before = 0;
  if (spec.kind === 'decoder' && weights !== 'float32') {
    for await (const share of calibrate(spec, tensors, chatTokenizerIn(checkpoint), calibration)) {
      yield (before = share * calibrationShare);
    }
  }

  const { conversions } = assemble(calibration.balances);
  await mkdir(target, { recursive: true });
  for await (const share of convertAll(conversions, path.join(target, weightsFile)))
    yield before + share * (1 - before);
  await writeOpenings(target, calibration.openings);
  // They share the weights file.
  for (const arithmetic of arithmetics)
    await writeFile(
      path.join(target, graphFileFor(arithmetic)),
      assemble(calibration.balances, arithmetic).graph.encode(),
    );
}
