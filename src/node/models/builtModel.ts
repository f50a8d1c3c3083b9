import { readdir, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Work } from '../../core/evaluation/ports';
import { needsOf, shapeOf } from '../../engine/checkpoint/needs';
import { engineVersion } from '../../engine/version';
import { digest } from '../digest';
import type { Checkpoint, ModelHost } from './checkpoint';
import { withLock } from './lock';
import { readNote, writeNote } from './notes';
import { requireDisk } from './room';

const recordFile = 'built.json';
const recordSchema = z.object({
  name: z.string(),
  weights: z.string(),
  forGpu: z.boolean(),
  stamp: z.string(),
});

export function readBuiltRecord(folder: string) {
  return readNote(path.join(folder, recordFile), recordSchema);
}

export function discard(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

export function builtFolder({ revision, weights }: Checkpoint, forGpu: boolean, cache: string): string {
  return path.join(cache, 'models', digest([revision, weights, forGpu, engineVersion]));
}

/** The folder with a checkpoint's graph, which is built once, under a lock, and renamed into place. */
export async function builtModel(
  checkpoint: Checkpoint,
  forGpu: boolean,
  host: ModelHost,
  work: Work,
): Promise<string> {
  const { name, weights, route } = checkpoint;
  const folder = builtFolder(checkpoint, forGpu, host.locations.cache);
  if (await isIntact(folder)) return folder;

  return withLock(folder, work, async () => {
    if (await isIntact(folder)) return folder;
    const target = `${folder}.partial`;
    await Promise.all([folder, target].map(discard));
    const title = `Preparing ${name} as ${weights}${forGpu ? ' for the GPU' : ''}`;
    if ('spec' in route)
      requireDisk(folder, needsOf(shapeOf(route.spec), weights).disk, title, 'ASSAY_CACHE');
    try {
      const onShare = (share: number) => work.onActivity({ title: `${title}, this once`, share });
      onShare(0);
      await host.engine.alone(
        'build',
        { checkpoint: checkpoint.folder, weights, forGpu, target },
        work.signal,
        onShare,
      );
      const record: z.infer<typeof recordSchema> = { name, weights, forGpu, stamp: await stampOf(target) };
      await writeNote(path.join(target, recordFile), record);
      await rename(target, folder);
      return folder;
    } finally {
      await discard(target);
    }
  });
}

/** Changes when any of the files is written to, cut or removed. */
async function stampOf(folder: string): Promise<string> {
  const names = (await readdir(folder)).filter((name) => name !== recordFile).sort();
  const stats = await Promise.all(names.map((name) => stat(path.join(folder, name))));
  return digest([names, stats.map(({ size, mtimeMs }) => [size, mtimeMs])]);
}

async function isIntact(folder: string): Promise<boolean> {
  const record = await readBuiltRecord(folder);
  return record !== undefined && record.stamp === (await stampOf(folder));
}
