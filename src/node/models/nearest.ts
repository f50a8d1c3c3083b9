import { count } from '../../core/format';
import type { NearestRequest } from '../../core/predictors/services';
import type { Work } from '../../core/work';
import { onnxExports } from '../../engine/checkpoint/exports';
import type { ModelHost } from './checkpoint';
import { descriptionFiles } from './checkpointFiles';
import { hubSource } from './hubSource';
import { requireDisk } from './room';

const embeddingModel = 'Xenova/all-MiniLM-L6-v2';

/** Runs in a process of its own, so the chat model stays loaded. */
export async function findNearest(
  request: NearestRequest,
  store: string,
  { engine, locations, hubToken, beforeDownload }: ModelHost,
  work: Work,
): Promise<number[][]> {
  if (request.candidates.length === 0) return request.queries.map(() => []);
  const source = await hubSource({ kind: 'local', id: embeddingModel }, locations, hubToken, work);
  const files = [...descriptionFiles(source.names), onnxExports.float32.file];
  const title = `Downloading ${embeddingModel}, which finds the nearest examples`;
  const missing = await source.missingBytes(files);
  requireDisk(locations.hubCache, missing, title, 'HF_HOME');
  if (missing) await beforeDownload?.(embeddingModel, missing);
  await source.fetch(files, title);
  const model = { checkpoint: source.folder, revision: await source.revision(files) };
  work.onActivity({ title: 'Finding the nearest examples' });
  const last = await engine.alone('nearest', { ...request, ...model, store }, work.signal, (update) => {
    if ('done' in update)
      work.onActivity({
        title: `Embedding ${count(update.total, 'text')}`,
        share: update.done / update.total,
      });
  });
  return (last as { nearest: number[][] }).nearest;
}
