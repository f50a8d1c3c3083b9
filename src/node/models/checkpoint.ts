import type { LocalModel } from '../../core/models/ports';
import type { Work } from '../../core/work';
import { shapeOf } from '../../engine/checkpoint/needs';
import { CheckpointError } from '../../engine/checkpointError';
import type { Weights } from '../../engine/weightFormats';
import type { EngineProcess } from '../engine/engineProcess';
import { chooseRoute, descriptionFiles, weightFiles, type Route } from './checkpointFiles';
import { folderSource } from './folderSource';
import { hubSource } from './hubSource';
import type { ModelLocations } from './locations';
import { chooseWeights, machineMemory, requireDisk } from './room';

export interface ModelHost {
  engine: EngineProcess;
  locations: ModelLocations;
  hubToken: string | undefined;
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

/** Everything that can refuse a model, `accept` included, comes before its weights are downloaded. */
export async function openCheckpoint(
  model: LocalModel,
  { engine, locations, hubToken, beforeDownload }: ModelHost,
  work: Work,
  accept: (route: Route) => void,
): Promise<Checkpoint> {
  const { id, weights: asked = 'auto' } = model;
  const source =
    model.folder === undefined
      ? await hubSource(model, locations, hubToken, work)
      : folderSource(model.folder, locations.cache, work);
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
  const missing = await source.missingBytes(files);
  if ('exported' in route && missing) {
    await engine.alone('checkExport', { checkpoint: folder, task: route.exported }, work.signal);
  }
  requireDisk(locations.hubCache, missing, `Downloading ${id}`, 'HF_HOME');
  if (missing) await beforeDownload?.(id, missing);
  await source.fetch(files, `Downloading ${id}`);
  return {
    name: model.folder ?? id,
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
