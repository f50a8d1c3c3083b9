import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { CheckpointError } from '../checkpointError';
import { jsonObject, parseJson, readJson, validate } from './json';

export const singleWeightsFile = 'model.safetensors';
export const weightsIndexFile = 'model.safetensors.index.json';

/** Where a tensor lies. Plain data, so that it can be handed to a worker. */
export interface StoredTensor {
  name: string;
  file: string;
  type: string;
  shape: number[];
  offset: number;
}

const bytesPerValue = new Map([
  ['BF16', 2],
  ['F16', 2],
  ['F32', 4],
]);
const largestHeader = 100_000_000;
const size = z.int().nonnegative();
const headerEntry = z.object({
  dtype: z.string(),
  shape: z.array(size),
  data_offsets: z.tuple([size, size]),
});

/** The files that an index names. Others may lie beside them, such as a second copy under other tensor names. */
export function shardsOf(indexFile: string): string[] {
  const index = readJson(z.object({ weight_map: z.record(z.string(), z.string()) }), indexFile);
  const shards = [...new Set(Object.values(index.weight_map))].sort();
  const outside = shards.find((shard) => !/^[^/\\:]+\.safetensors$/.test(shard));
  if (outside !== undefined) {
    throw new CheckpointError(`${indexFile} names "${outside}", which is no safetensors file in its folder.`);
  }
  return shards;
}

function weightFilesIn(folder: string): string[] {
  if (existsSync(path.join(folder, singleWeightsFile))) return [singleWeightsFile];
  const index = path.join(folder, weightsIndexFile);
  if (existsSync(index)) return shardsOf(index);
  throw new CheckpointError(
    `${folder} has no ${singleWeightsFile}. Assay reads weights from safetensors only.`,
  );
}

export function listTensors(folder: string): Map<string, StoredTensor> {
  const tensors = weightFilesIn(folder).flatMap((name) => readHeader(path.join(folder, name)));
  return new Map(tensors.map((tensor) => [tensor.name, tensor]));
}

function readHeader(file: string): StoredTensor[] {
  const damaged = (why: string) =>
    new CheckpointError(`${file} is damaged: ${why}. Download or copy the checkpoint again.`);
  return withFile(file, (descriptor) => {
    const fileSize = fstatSync(descriptor).size;
    const length = fileSize < 8 ? Infinity : Number(fill(Buffer.alloc(8), descriptor, 0).readBigUInt64LE());
    if (length > Math.min(largestHeader, fileSize - 8)) throw damaged('its header does not fit in the file');
    const header = parseJson(
      jsonObject,
      fill(Buffer.alloc(length), descriptor, 8).toString(),
      `The header of ${file}`,
    );
    return Object.entries(header)
      .filter(([name]) => name !== '__metadata__')
      .map(([name, value]) => {
        const { dtype, shape, data_offsets } = validate(headerEntry, value, `Tensor ${name} in ${file}`);
        const [from, to] = data_offsets;
        const width = bytesPerValue.get(dtype);
        if (8 + length + to > fileSize) throw damaged(`tensor ${name} ends after the file does`);
        if (width && to - from !== shape.reduce((a, b) => a * b, width)) {
          throw damaged(`the size of tensor ${name} does not match its shape`);
        }
        return { name, file, type: dtype, shape, offset: 8 + length + from };
      });
  });
}

export function isFloatTensor(tensor: StoredTensor): boolean {
  return bytesPerValue.has(tensor.type);
}

/** Fills `values` from the tensor's `start`th value on. */
export function readValues(tensor: StoredTensor, start: number, values: Float32Array): Float32Array {
  const width = bytesPerValue.get(tensor.type)!;
  const { buffer, byteOffset, length } = values;
  // 16-bit values are read into the second half of their own place, and widened from the front.
  const stored = new Uint8Array(buffer, byteOffset + (4 - width) * length, width * length);
  withFile(tensor.file, (descriptor) => fill(stored, descriptor, tensor.offset + start * width));
  if (tensor.type === 'F32') return values;
  const halves = new Uint16Array(buffer, stored.byteOffset, length);
  if (tensor.type === 'BF16') {
    widenBrainFloats(halves, new Int32Array(buffer, byteOffset, length));
  } else {
    const table = (float16Values ??= Float32Array.from({ length: 65536 }, (_, bits) => fromFloat16(bits)));
    for (let i = 0; i < length; i++) values[i] = table[halves[i]!]!;
  }
  return values;
}

/** Each is the upper half of a float32. Taking them in pairs halves the time, which is a fifth of a build's. */
function widenBrainFloats(halves: Uint16Array, bits: Int32Array): void {
  const { buffer, byteOffset, length } = halves;
  if (length % 2) {
    for (let i = 0; i < length; i++) bits[i] = halves[i]! << 16;
    return;
  }
  const pairs = new Int32Array(buffer, byteOffset, length / 2);
  for (let i = 0; i < pairs.length; i++) {
    const pair = pairs[i]!;
    bits[i << 1] = pair << 16;
    bits[(i << 1) | 1] = pair & ~0xffff;
  }
}

let float16Values: Float32Array | undefined;

function fromFloat16(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = (bits & 1023) / 1024;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
}

function fill<Bytes extends Uint8Array>(bytes: Bytes, descriptor: number, position: number): Bytes {
  if (readSync(descriptor, bytes, 0, bytes.length, position) < bytes.length) {
    throw new CheckpointError('A weights file became shorter while it was being read.');
  }
  return bytes;
}

function withFile<T>(file: string, use: (descriptor: number) => T): T {
  const descriptor = openSync(file, 'r');
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
