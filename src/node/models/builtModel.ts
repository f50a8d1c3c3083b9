import { readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Work } from '../../core/evaluation/ports';
import { engineVersion } from '../../engine/version';
import type { Weights } from '../../engine/weights/conversion';
import { digest } from '../digest';
import type { EngineProcess } from '../engine/engineProcess';
import { parseLine } from '../store/lines';
import type { Checkpoint } from './hubCheckpoint';
import { withLock } from './lock';

const recordFile = 'built.json';
const record = z.object({ name: z.string(), revision: z.string(), weights: z.string(), stamp: z.string() });

export interface BuildOrder {
  name: string;
  checkpoint: Checkpoint;
  weights: Weights;
}

/** The folder with a checkpoint's graph, which is built once, under a lock, and renamed into place. */
export async function builtModel(
  order: BuildOrder,
  cache: string,
  engine: EngineProcess,
  work: Work,
): Promise<string> {
  const { name, checkpoint, weights } = order;
  const folder = path.join(cache, 'models', digest([checkpoint.revision, weights, engineVersion]));
  if (await isIntact(folder)) return folder;

  return withLock(folder, work, async () => {
    if (await isIntact(folder)) return folder;
    const target = `${folder}.partial`;
    const discard = (what: string) => rm(what, { recursive: true, force: true, maxRetries: 5 });
    await Promise.all([folder, target].map(discard));
    try {
      const title = `Preparing ${name} as ${weights}, this once`;
      work.onActivity({ title, share: 0 });
      for await (const share of engine.build(
        { checkpoint: checkpoint.folder, weights, target },
        work.signal,
      )) {
        work.onActivity({ title, share });
      }
      const built: z.infer<typeof record> = {
        name,
        revision: checkpoint.revision,
        weights,
        stamp: await stampOf(target),
      };
      await writeFile(path.join(target, recordFile), JSON.stringify(built));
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
  const text = await readFile(path.join(folder, recordFile), 'utf8').catch(() => '');
  const stamp = record.safeParse(parseLine(text)).data?.stamp;
  return stamp !== undefined && stamp === (await stampOf(folder));
}
