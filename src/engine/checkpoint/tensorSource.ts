import { CheckpointError } from '../checkpointError';
import { isFloatTensor, listTensors, readValues, type StoredTensor } from './safetensors';

/** Some rows of a stored [outputs, inputs] matrix. */
export interface Matrix {
  tensor: StoredTensor;
  firstRow: number;
  outputs: number;
  inputs: number;
  /** What each row is to be multiplied by. `readMatrix` leaves that to its caller. */
  rowFactors?: Float32Array;
}

export function rowsOf(matrix: Matrix, first: number, count: number): Matrix {
  const rowFactors = matrix.rowFactors?.subarray(first, first + count);
  return { ...matrix, firstRow: matrix.firstRow + first, outputs: count, rowFactors };
}

export function readMatrix({ tensor, firstRow, outputs, inputs }: Matrix, into?: Float32Array): Float32Array {
  return readValues(
    tensor,
    firstRow * inputs,
    into?.subarray(0, outputs * inputs) ?? new Float32Array(outputs * inputs),
  );
}

/** Hands out a checkpoint's tensors by name and expected shape, and knows which were never asked for. */
export class TensorSource {
  private readonly tensors: Map<string, StoredTensor>;
  private readonly taken = new Set<string>();

  constructor(private readonly folder: string) {
    this.tensors = listTensors(folder);
  }

  has(name: string): boolean {
    return this.tensors.has(name);
  }

  matrix(name: string, outputs: number, inputs: number): Matrix {
    return { tensor: this.take(name, [outputs, inputs]), firstRow: 0, outputs, inputs };
  }

  vector(name: string, length: number): Float32Array {
    return readValues(this.take(name, [length]), 0, new Float32Array(length));
  }

  /** A tensor that the graph did not use is a part of the model that would be silently left out. */
  refuseLeftovers(harmless: RegExp): void {
    const leftover = [...this.tensors.keys()].find((name) => !this.taken.has(name) && !harmless.test(name));
    if (leftover !== undefined) {
      throw new CheckpointError(
        `${this.folder} holds the tensor ${leftover}, which config.json does not account for. Assay would leave it out, so it does not run this checkpoint.`,
      );
    }
  }

  private take(name: string, shape: number[]): StoredTensor {
    const tensor = this.tensors.get(name);
    if (!tensor)
      throw new CheckpointError(`${this.folder} lacks the tensor ${name}, which config.json calls for.`);
    if (!isFloatTensor(tensor)) {
      throw new CheckpointError(`Tensor ${name} is ${tensor.type}. Use a checkpoint in bf16, fp16 or fp32.`);
    }
    if (tensor.shape.join() !== shape.join()) {
      throw new CheckpointError(
        `Tensor ${name} has shape [${tensor.shape.join(', ')}], but config.json calls for [${shape.join(', ')}].`,
      );
    }
    this.taken.add(name);
    return tensor;
  }
}
