import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { sum } from 'd3-array';
import { groupBy } from '../../core/counting';
import { isAsWritten } from '../../core/runs/history';
import { datasetKey } from '../../core/runs/listing';
import { isFinalTest, type RunSummary } from '../../core/runs/run';
import { requireRemovable } from './location';
import type { RunStore } from './runStore';

const caches = ['answers', 'embeddings', 'states', 'readouts', 'views'];

export const keptByDefault = 5;

interface StoreSize {
  runs: number;
  runBytes: number;
  cacheBytes: number;
}

async function bytesIn(folder: string): Promise<number> {
  // Another process may remove files meanwhile.
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const all = await Promise.all(names.map((name) => stat(path.join(folder, name)).catch(() => undefined)));
  return sum(all, (stats) => (stats?.isFile() ? stats.size : 0));
}

export async function sizeOf(store: RunStore): Promise<StoreSize> {
  const [runBytes, ...cached] = await Promise.all(
    ['runs', ...caches].map((name) => bytesIn(path.join(store.folder, name))),
  );
  return {
    runs: (await store.list()).runs.length,
    runBytes: runBytes!,
    cacheBytes: sum(cached),
  };
}

/** The runs before the last `keep` results of each prompt or study on each dataset. An evaluation that is going on stays whole. */
export async function olderRuns(store: RunStore, keep: number): Promise<RunSummary[]> {
  const subjects = groupBy((await store.list()).runs, ({ header }) =>
    JSON.stringify([header.study?.file ?? [header.prompt.file, datasetKey(header)], isFinalTest(header)]),
  );
  const older: RunSummary[] = [];
  for (const own of subjects.values()) {
    const evaluations = [...groupBy(own, ({ header }) => header.study?.id ?? header.id).values()];
    const results = resultsAmong(evaluations);
    let kept = 0;
    for (const evaluation of evaluations) {
      if (kept < keep) kept += Number(results.has(evaluation));
      else if (!(await isGoingOn(evaluation, store))) older.push(...evaluation);
    }
  }
  return older;
}

/**
 * Samples, unfinished runs and runs with flags are no results, so they never push one out. Where every run had flags,
 * those without `--limit` stand in, or the prompt's runs could never be pruned.
 */
function resultsAmong(evaluations: RunSummary[][]): Set<RunSummary[]> {
  const whole = evaluations.filter((runs) => {
    const { header } = runs[0]!;
    const finished = runs.filter(({ ending }) => ending?.status === 'finished').length;
    return !header.subset && finished >= (header.study?.runs ?? 1);
  });
  const hasLimitFlag = ({ header: { study, overrides } }: RunSummary) =>
    (study ? (study.flags ?? []) : overrides).some((flag) => /^data\.limit=(?!null$)/.test(flag));
  const asWritten = whole.filter(([run]) => isAsWritten(run!.header));
  return new Set(asWritten.length ? asWritten : whole.filter(([run]) => !hasLimitFlag(run!)));
}

async function isGoingOn(evaluation: RunSummary[], store: RunStore): Promise<boolean> {
  for (const { header, ending } of evaluation)
    if (!ending && (await store.isBeingWritten(header.id))) return true;
  return false;
}

/** Throws if `clearCache` would refuse. */
export function requireClearable({ folder }: RunStore): void {
  for (const name of caches) requireRemovable(folder, name);
}

export async function clearCache(store: RunStore): Promise<void> {
  requireClearable(store);
  for (const name of caches)
    await rm(path.join(store.folder, name), { recursive: true, force: true, maxRetries: 5 });
}
