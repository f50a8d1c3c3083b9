import path from 'node:path';
import * as z from 'zod';
import type { LocalModel } from '../../core/models/ports';
import type { Work } from '../../core/work';
import { digest } from '../system/digest';
import { Repository } from './hub';
import { HubConnection } from './hubConnection';
import { hubSource } from './hubSource';
import type { ModelLocations } from './locations';
import { readNote, writeNote } from './notes';
import type { CheckpointSource } from './source';

/** Loading a pickle can run any code, so Assay never does. */
function hasOnlyPickles(names: readonly string[]): boolean {
  return (
    names.some((name) => /^pytorch_model.*\.bin$/.test(name)) &&
    !names.some((name) => /\.(safetensors|onnx|gguf)$/.test(name))
  );
}

/** A repository's files. Where its weights are only a pickle, those of the pull request in which the hub has converted them. */
export async function runnableSource(
  model: LocalModel,
  locations: ModelLocations,
  token: string | undefined,
  work: Work,
): Promise<CheckpointSource> {
  const { id, revision = 'main' } = model;
  const note = convertedNote(locations, id, revision);
  let converted = await readNote(note, z.string());
  if (converted === undefined) {
    const source = await hubSource(model, locations, token, work);
    if (!hasOnlyPickles(source.names) || !source.listed || locations.isOffline) return source;
    converted = await new Repository(model, new HubConnection(locations, token, work)).conversionOf(
      source.listed,
    );
    if (converted === undefined) return source;
    await writeNote(note, converted);
  }
  return hubSource({ ...model, revision: converted }, locations, token, work);
}

export function convertedNote({ cache }: ModelLocations, id: string, revision = 'main'): string {
  return path.join(cache, 'converted', `${digest([id, revision])}.json`);
}
