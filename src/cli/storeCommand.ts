import { inputError } from '../core/diagnostics';
import { bytes, count } from '../core/format';
import { clearCache, keptByDefault, olderRuns, requireClearable, sizeOf } from '../node/store/upkeep';
import { alignColumns } from '../report/columns';
import { wholeNumberFlag } from './promptInput';
import { nearestStore } from './runsCommand';
import { exitStatus, print, printJson, showPath, warn } from './terminal';

export async function showStore(flags: { json?: boolean }): Promise<number> {
  const store = nearestStore();
  const size = await sizeOf(store);
  if (flags.json) {
    printJson({ folder: store.folder, ...size });
    return exitStatus.done;
  }
  const rows = [
    [showPath(store.folder), bytes(size.runBytes + size.cacheBytes), ''],
    [count(size.runs, 'run'), bytes(size.runBytes), `assay store prune --keep ${keptByDefault}`],
    ['Cached answers', bytes(size.cacheBytes), 'assay store prune --cache'],
  ];
  print(alignColumns(rows, 'lrl'));
  return exitStatus.done;
}

export async function pruneStore(flags: { keep?: string; cache?: boolean }): Promise<number> {
  if (flags.keep === undefined && !flags.cache)
    throw inputError(
      undefined,
      'Say what to remove: --keep N for older runs, --cache for cached answers, or both.',
    );
  const store = nearestStore();
  if (flags.cache) requireClearable(store);
  const before = await sizeOf(store);
  const older =
    flags.keep === undefined ? [] : await olderRuns(store, wholeNumberFlag('--keep', flags.keep, 0));
  for (const { header } of older) await store.remove(header.id);
  if (flags.cache) await clearCache(store);
  const after = await sizeOf(store);
  const freed = Math.max(0, before.runBytes + before.cacheBytes - after.runBytes - after.cacheBytes);
  warn(
    `Removed ${count(older.length, 'run')}${flags.cache ? ' and the cached answers' : ''}, which frees ${bytes(freed)}.`,
  );
  return exitStatus.done;
}
