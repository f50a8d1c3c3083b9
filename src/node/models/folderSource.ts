import { statSync } from 'node:fs';
import path from 'node:path';
import { sum } from 'd3-array';
import type { Work } from '../../core/work';
import { digest } from '../system/digest';
import { filesIn } from './checkpointFiles';
import { notedHash } from './fileHashes';
import type { CheckpointSource } from './source';

/** Its revision is a hash of its contents. */
export function folderSource(folder: string, cache: string, work: Work): CheckpointSource {
  return {
    folder,
    names: filesIn(folder),
    sizeOf: (names) => sum(names, (name) => statSync(path.join(folder, name)).size),
    missingBytes: () => Promise.resolve(0),
    fetch: () => Promise.resolve(),
    async revision(names) {
      const hashes: string[][] = [];
      for (const name of names) hashes.push([name, await notedHash(path.join(folder, name), cache, work)]);
      return digest(hashes);
    },
  };
}
