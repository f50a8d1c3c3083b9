import { closeSync, openSync, readSync, statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { bytes } from '../../core/format';
import { partsOfHubId } from '../../core/models/identity';
import type { LocalModel } from '../../core/models/ports';
import { quoteAll } from '../../core/names';
import type { Work } from '../../core/work';
import { CheckpointError } from '../../engine/checkpointError';
import { engineVersion } from '../../engine/version';
import { digest } from '../system/digest';
import { configFile } from '../../engine/checkpoint/spec';
import { fetchWeights, type ModelHost } from './checkpoint';
import { chooseGguf, ggufModelsAmong, partsOf, tagOf } from './ggufFiles';
import { readNote, writeNote } from './notes';
import { machineMemory } from './room';
import type { CheckpointSource } from './source';

/** A GGUF model whose files are on this machine. */
export interface GgufCheckpoint {
  name: string;
  /** Its first file. */
  gguf: string;
  revision: string;
  /** Such as Q4_K_M. With the revision, it stands for the model. */
  weights: string;
}

/** The files of the GGUF model that is meant. Undefined if it is a checkpoint of the transformers library. */
export function ggufFilesOf(model: LocalModel, names: readonly string[]): string[] | undefined {
  if (model.path !== undefined && statSync(model.path).isFile())
    return partsOf(ggufNameOf(model.path, names), names);
  const { repository, tag } =
    model.path === undefined ? partsOfHubId(model.id) : { repository: '', tag: undefined };
  const models = ggufModelsAmong(names);
  const hasOwnWeights =
    names.includes(configFile) && names.some((name) => /\.(safetensors|onnx)$/.test(name));
  if (tag === undefined && (hasOwnWeights || models.length === 0)) return undefined;
  if (model.path !== undefined && models.length > 1)
    throw new CheckpointError(`It holds several GGUF files: ${quoteAll(models)}. Give the path of one.`);
  return chooseGguf(names, tag, repository);
}

/** As its folder lists it, since some systems take a name in any letter case. */
function ggufNameOf(file: string, names: readonly string[]): string {
  const [start, descriptor] = [Buffer.alloc(4), openSync(file, 'r')];
  readSync(descriptor, start);
  closeSync(descriptor);
  if (start.toString() !== 'GGUF')
    throw new CheckpointError('It is not a GGUF file. For a checkpoint, name its folder.');
  const given = path.basename(file);
  return names.includes(given) ? given : names.find((name) => name.toLowerCase() === given.toLowerCase())!;
}

export async function openGgufCheckpoint(
  model: LocalModel,
  source: CheckpointSource,
  files: string[],
  host: ModelHost,
  work: Work,
): Promise<GgufCheckpoint> {
  if ((model.weights ?? 'auto') !== 'auto')
    throw new CheckpointError(
      'A GGUF file has its own weights. Remove model.weights, and choose the file that has those you want.',
    );
  const [size, memory] = [source.sizeOf(files), machineMemory()];
  if (size > memory)
    throw new CheckpointError(
      `It takes ${bytes(size)}, and this machine has ${bytes(memory)} of memory. Choose a smaller file.`,
    );
  await fetchWeights(model.id, source, files, host);

  const [gguf, revision] = [path.join(source.folder, files[0]!), await source.revision(files)];
  const note = path.join(host.locations.cache, 'gguf', `${digest([revision, files, engineVersion])}.json`);
  let quantization = await readNote(note, z.string());
  if (quantization === undefined) {
    quantization = (await host.engine.alone('checkGguf', gguf, work.signal))!;
    await writeNote(note, quantization);
  }
  // A commit has many files, and several may say the same of their weights. Their names differ.
  return {
    name: model.path ?? model.id,
    gguf,
    revision,
    weights: model.path === undefined ? tagOf(files[0]!, source.names) : quantization,
  };
}
