import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Work } from '../../core/work';
import { needsOf, shapeOf } from '../../engine/checkpoint/needs';
import { engineVersion } from '../../engine/version';
import { digest } from '../system/digest';
import { isRunning } from '../system/processes';
import { rename } from '../system/rename';
import type { Checkpoint, ModelHost } from './checkpoint';
import { contentHash, notedHash } from './fileHashes';
import { withLock } from './lock';
import { readNote, writeNote } from './notes';
import { requireDisk } from './room';

const recordFile = 'built.json';
const recordSchema = z.object({
  name: z.string(),
  weights: z.string(),
  forGpu: z.boolean(),
  contents: z.string(),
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
  const isIntact = async () => {
    const record = await readBuiltRecord(folder);
    return (
      record !== undefined &&
      record.contents === (await contentsOf(folder, (file) => notedHash(file, host.locations.cache, work)))
    );
  };
  // Another process may be replacing it, which the lock waits for.
  if (await isIntact().catch(() => false)) return folder;

  return withLock(folder, work, async () => {
    if (await isIntact()) return folder;
    // Its own, since a lock can lapse while its holder is still building.
    const target = `${folder}.partial-${process.pid}`;
    await Promise.all([folder, target, ...(await abandonedBeside(folder))].map(discard));
    const title = `Preparing ${name} as ${weights}${forGpu ? ' for the GPU' : ''}`;
    if ('spec' in route)
      requireDisk(folder, needsOf(shapeOf(route.spec), weights).disk, title, 'ASSAY_CACHE');
    try {
      const onShare = (share: number) =>
        work.onActivity({ title: `${title}. This is needed only once`, share });
      onShare(0);
      await host.engine.alone(
        'build',
        { checkpoint: checkpoint.folder, weights, forGpu, target },
        work.signal,
        onShare,
      );
      const record: z.infer<typeof recordSchema> = {
        name,
        weights,
        forGpu,
        contents: await contentsOf(target, (file) => contentHash(file, work.signal)),
      };
      await writeNote(path.join(target, recordFile), record);
      if (!(await isIntact())) await rename(target, folder);
      return folder;
    } finally {
      await discard(target);
    }
  });
}

/** What builds left behind whose process was killed. */
async function abandonedBeside(folder: string): Promise<string[]> {
  return (await readdir(path.dirname(folder))).flatMap((name) => {
    const pid = /\.partial-(\d+)$/.exec(name)?.[1];
    return pid && !isRunning(Number(pid)) ? path.join(path.dirname(folder), name) : [];
  });
}

async function contentsOf(folder: string, hashOf: (file: string) => Promise<string>): Promise<string> {
  const hashes: string[][] = [];
  for (const name of (await readdir(folder)).sort())
    if (name !== recordFile) hashes.push([name, await hashOf(path.join(folder, name))]);
  return digest(hashes);
}
