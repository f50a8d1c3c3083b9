import { statSync } from 'node:fs';
import path from 'node:path';
import { partsOfHubId } from '../../core/models/identity';
import type { LocalModel } from '../../core/models/ports';
import type { Work } from '../../core/work';
import { shapeOf } from '../../engine/checkpoint/needs';
import { CheckpointError } from '../../engine/checkpointError';
import type { Weights } from '../../engine/weightFormats';
import type { EngineProcess } from '../engine/engineProcess';
import { chooseRoute, descriptionFiles, weightFiles, type Route } from './checkpointFiles';
import { runnableSource } from './convertedWeights';
import { folderSource } from './folderSource';
import type { ModelLocations } from './locations';
import { chooseWeights, machineMemory, requireDisk } from './room';
import type { CheckpointSource } from './source';

export interface ModelHost {
  engine: EngineProcess;
  locations: ModelLocations;
  hubToken: string | undefined;
  /** The commit of the sentence embedding, where a frozen classifier names one. */
  embeddingRevision?: string;
  /** Tells the user, before any weights are fetched. It throws if they decline. */
  beforeDownload?: (id: string, bytes: number) => Promise<void> | void;
}

/** A checkpoint whose files are on this machine, and the weights to run it with. */
export interface Checkpoint {
  /** Its id, or its folder's full path. */
  name: string;
  folder: string;
  revision: string;
  route: Route;
  weights: Weights;
}

export function sourceOf(
  model: LocalModel,
  { locations, hubToken }: ModelHost,
  work: Work,
): Promise<CheckpointSource> {
  if (model.path === undefined)
    return runnableSource({ ...model, id: partsOfHubId(model.id).repository }, locations, hubToken, work);
  const folder = statSync(model.path).isFile() ? path.dirname(model.path) : model.path;
  return Promise.resolve(folderSource(folder, locations.cache, work));
}

export async function fetchWeights(
  id: string,
  source: CheckpointSource,
  files: string[],
  host: ModelHost,
): Promise<void> {
  const missing = await source.missingBytes(files);
  requireDisk(host.locations.hubCache, missing, `Downloading ${id}`, 'HF_HOME');
  if (missing) await host.beforeDownload?.(id, missing);
  await source.fetch(files, `Downloading ${id}`);
}

/** Everything that can refuse a model, `accept` included, comes before its weights are downloaded. */
export async function openCheckpoint(
  model: LocalModel,
  host: ModelHost,
  work: Work,
  accept: (route: Route) => void,
  known?: CheckpointSource,
): Promise<Checkpoint> {
  const { id, weights: asked = 'auto' } = model;
  const source = known ?? (await sourceOf(model, host, work));
  const { folder, names } = source;
  const descriptions = descriptionFiles(names);
  await source.fetch(descriptions, `Downloading the description of ${id}`);

  const route = chooseRoute(folder, names);
  accept(route);
  const weights =
    'spec' in route
      ? chooseWeights(id, shapeOf(route.spec), asked, machineMemory())
      : exportedWeights(route.available, asked);
  const files = weightFiles(folder, names, route, weights);
  if ('exported' in route && (await source.missingBytes(files)))
    await host.engine.alone('checkExport', { checkpoint: folder, task: route.exported }, work.signal);
  await fetchWeights(id, source, files, host);
  return {
    name: model.path ?? id,
    folder,
    revision: await source.revision([...descriptions, ...files]),
    route,
    weights,
  };
}

/** `auto` is the most exact export, since nothing is known of how the others were rounded. */
function exportedWeights(available: Weights[], asked: Weights | 'auto'): Weights {
  if (asked === 'auto' || available.includes(asked)) return asked === 'auto' ? available[0]! : asked;
  throw new CheckpointError(
    `It has no ONNX export as ${asked}. Set model.weights to ${available.join(' or ')}.`,
  );
}
