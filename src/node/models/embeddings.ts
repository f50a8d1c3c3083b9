import { RunError } from '../../core/diagnostics';
import { count } from '../../core/format';
import type { Embedder } from '../../core/models/ports';
import type { NearestRequest } from '../../core/predictors/services';
import type { Work } from '../../core/work';
import { onnxExports } from '../../engine/checkpoint/exports';
import type { EmbeddingModel } from '../engine/protocol';
import { embeddingWidth, openEmbeddingCache } from '../store/vectorCache';
import type { ModelHost } from './checkpoint';
import { descriptionFiles } from './checkpointFiles';
import { hubSource } from './hubSource';
import { requireDisk } from './room';

// The sentence embedding runs in a process of its own, so the chat model stays loaded.

const embeddingModel = 'Xenova/all-MiniLM-L6-v2';

export async function obtainEmbedding(
  { locations, hubToken, beforeDownload, embeddingRevision: revision }: ModelHost,
  work: Work,
): Promise<Omit<EmbeddingModel, 'store'>> {
  const source = await hubSource({ kind: 'local', id: embeddingModel, revision }, locations, hubToken, work);
  const files = [...descriptionFiles(source.names), onnxExports.float32.file];
  const title = `Downloading ${embeddingModel}, which compares texts by their meaning`;
  const missing = await source.missingBytes(files);
  requireDisk(locations.hubCache, missing, title, 'HF_HOME');
  if (missing) await beforeDownload?.(embeddingModel, missing);
  await source.fetch(files, title);
  return { checkpoint: source.folder, revision: await source.revision(files) };
}

function showProgress({ onActivity }: Work, { done, total }: { done: number; total: number }): void {
  onActivity({ title: `Embedding ${count(total, 'text')}`, share: done / total });
}

export async function findNearest(
  request: NearestRequest,
  store: string,
  host: ModelHost,
  work: Work,
): Promise<number[][]> {
  if (request.candidates.length === 0) return request.queries.map(() => []);
  const model = { ...(await obtainEmbedding(host, work)), store };
  work.onActivity({ title: 'Finding the nearest examples' });
  const last = await host.engine.alone('nearest', { ...request, ...model }, work.signal, (update) => {
    if ('done' in update) showProgress(work, update);
  });
  return (last as { nearest: number[][] }).nearest;
}

export async function openEmbedder(store: string, host: ModelHost, work: Work): Promise<Embedder> {
  const model = { ...(await obtainEmbedding(host, work)), store };
  const openCache = () => openEmbeddingCache(store, model.revision, embeddingWidth);
  let cache = openCache();
  return {
    revision: model.revision,
    async embed(all, more) {
      const texts = all.filter((text) => !cache.get(text));
      if (texts.length) {
        await host.engine.alone('embed', { ...model, texts }, more.signal, (update) =>
          showProgress(more, update),
        );
        cache = openCache();
      }
      return all.map((text) => cache.get(text) ?? clearedMeanwhile());
    },
  };
}

export function clearedMeanwhile(): never {
  throw new RunError('The cache was cleared while it was in use. Try again.');
}
