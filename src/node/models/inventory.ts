import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { inputError, messageOf, RunError } from '../../core/diagnostics';
import { bytes } from '../../core/format';

import { quote, unknownName } from '../../core/names';
import { needsOf } from '../../engine/checkpoint/needs';
import { requireOwnFolder } from '../system/removal';
import { discard, readBuiltRecord } from './builtModel';
import { convertedNote } from './convertedWeights';
import { ggufModelsAmong, tagOf } from './ggufFiles';
import { hasSize, listingSchema, repositoryPaths } from './hubCache';
import type { ModelLocations } from './locations';
import { readNote } from './notes';
import { fittingWeights } from './room';
import { suggestedModels } from './suggestedModels';

/** What a model takes on this machine's disk. A checkpoint folder of the user's own is never counted or removed. */
interface StoredModel {
  id: string;
  downloadedBytes: number;
  builtBytes: number;
  /** Such as "int8" and "int4 for the GPU". */
  builds: string[];
  /** Of the GGUF files that are downloaded, such as Q4_K_M. */
  quantizations: string[];
  paths: string[];
}

export async function storedModels(locations: ModelLocations): Promise<StoredModel[]> {
  const models = new Map<string, StoredModel>();
  const entryOf = (id: string) => {
    if (!models.has(id))
      models.set(id, { id, downloadedBytes: 0, builtBytes: 0, builds: [], quantizations: [], paths: [] });
    return models.get(id)!;
  };
  const contentsOf = async (folder: string) =>
    (await readdir(folder).catch(() => [])).map((name) => path.join(folder, name));

  for (const file of await contentsOf(path.join(locations.cache, 'checkpoints'))) {
    const listing = await readNote(file, listingSchema);
    if (!listing) continue;
    const paths = repositoryPaths(locations, listing.id);
    const model = entryOf(listing.id);
    model.paths.push(file, convertedNote(locations, listing.id));
    const names = listing.files.map(({ name }) => name);
    for (const name of ggufModelsAmong(names))
      if (existsSync(path.join(paths.snapshot(listing.commit), name)))
        model.quantizations.push(tagOf(name, names));

    for (const listed of listing.files) {
      const [inSnapshot, blob] = [path.join(paths.snapshot(listing.commit), listed.name), paths.blob(listed)];
      // Commits share the files that did not change between them.
      if (hasSize(inSnapshot, listed) && !model.paths.includes(blob)) model.downloadedBytes += listed.size;
      model.paths.push(inSnapshot, blob, `${blob}.assay-partial`);
    }
  }
  for (const folder of await contentsOf(path.join(locations.cache, 'models'))) {
    const record = await readBuiltRecord(folder);
    if (!record) continue;
    const model = entryOf(record.name);
    for (const file of await contentsOf(folder)) model.builtBytes += (await stat(file)).size;
    model.builds.push(record.weights + (record.forGpu ? ' for the GPU' : ''));
    model.paths.push(folder);
  }
  return [...models.values()].sort((a, b) => a.id.localeCompare(b.id));
}

/** Removes a model's downloaded files and builds, and forgets the devices chosen. Returns the bytes freed. */
export async function removeModel(id: string, locations: ModelLocations): Promise<number> {
  const stored = await storedModels(locations);
  const model = stored.find((one) => one.id === id || one.id === path.resolve(id));
  if (!model) {
    const ids = stored.map((one) => one.id);
    const fault = `No model ${quote(id)} is stored.`;
    if (ids.length === 0) throw inputError(undefined, fault);
    throw inputError(undefined, ...unknownName(fault, id, ids, 'stored models'));
  }
  for (const file of model.paths) {
    const root = file.startsWith(path.join(locations.hubCache, path.sep))
      ? locations.hubCache
      : locations.cache;
    requireOwnFolder(root, path.dirname(file));
  }
  for (const file of model.paths) {
    await discard(file).catch((error: unknown) => {
      const remedy = 'If another window or command has the model loaded, close that, and try again.';
      throw new RunError(`${id} could not be removed completely (${messageOf(error)}). ${remedy}`);
    });
  }
  await discard(path.join(locations.cache, 'devices'));
  return model.downloadedBytes + model.builtBytes;
}

/** The suggested models, with what each would need on a machine with this much memory. */
export function modelsOnOffer(memory: number) {
  return suggestedModels.map(({ id, note, download, shape }) => {
    const weights = fittingWeights(shape, memory) ?? null;
    const needed = needsOf(shape, weights ?? 'int4').memory;
    const fit = weights ? `fits as ${weights}, in ${bytes(needed)}` : `does not fit: needs ${bytes(needed)}`;
    return { id, note, downloadBytes: download, weights, memoryBytes: Math.round(needed), fit };
  });
}
