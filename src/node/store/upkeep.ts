import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { datasetKey } from '../../core/comparison/history';
import { groupBy } from '../../core/counting';
import type { RunSummary } from '../../core/results/run';
import type { RunStore } from './runStore';

const caches = ['answers', 'embeddings'];

export const keptByDefault = 5;

export interface StoreSize {
  runs: number;
  runBytes: number;
  cacheBytes: number;
}

async function bytesIn(folder: string): Promise<number> {
  // Another process may remove files meanwhile.
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const all = await Promise.all(names.map((name) => stat(path.join(folder, name)).catch(() => undefined)));
  return all.reduce((sum, stats) => sum + (stats?.isFile() ? stats.size : 0), 0);
}

export async function sizeOf(store: RunStore): Promise<StoreSize> {
  const [runBytes, ...cached] = await Promise.all(
    ['runs', ...caches].map((name) => bytesIn(path.join(store.folder, name))),
  );
  return {
    runs: (await store.list()).runs.length,
    runBytes: runBytes!,
    cacheBytes: cached.reduce((sum, size) => sum + size),
  };
}

/**
 * The runs before the last `keep` whole evaluations of each prompt or study on each dataset. Samples and unfinished runs
 * do not count as one, so they never push a result out. `runs` has the newest first.
 */
export function olderRuns(runs: RunSummary[], keep: number): RunSummary[] {
  const subjects = groupBy(
    runs,
    ({ header }) => header.study?.file ?? `${header.prompt.file}\n${datasetKey(header)}`,
  );
  return [...subjects.values()].flatMap((own) => {
    let whole = 0;
    return [...groupBy(own, ({ header }) => header.study?.id ?? header.id).values()].flatMap((evaluation) => {
      if (whole >= keep) return evaluation;
      const { header } = evaluation[0]!;
      const finished = evaluation.filter(({ ending }) => ending?.status === 'finished').length;
      if (!header.part && finished >= (header.study?.runs ?? 1)) whole++;
      return [];
    });
  });
}

export async function clearCache({ folder }: RunStore): Promise<void> {
  for (const name of caches)
    await rm(path.join(folder, name), { recursive: true, force: true, maxRetries: 5 });
}
