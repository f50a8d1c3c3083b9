import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Work } from '../../core/evaluation/ports';
import { digest, hashFile, stampOf } from '../digest';
import { filesIn } from './checkpointFiles';
import type { CheckpointSource } from './source';

/** Its revision is a hash of its contents. A file is read again only when the file system says it has changed. */
export function folderSource(folder: string, cache: string, work: Work): CheckpointSource {
  const hashOf = async (name: string) => {
    const file = path.join(folder, name);
    const stats = await stat(file);
    const note = path.join(cache, 'hashes', digest([file, stampOf(stats)]));
    const noted = await readFile(note, 'utf8').catch(() => '');
    if (noted.length === 64) return noted;
    if (stats.size > 1e7) work.onActivity({ title: `Reading ${name}` });
    const hash = await hashFile(file, work.signal);
    await mkdir(path.dirname(note), { recursive: true });
    await writeFile(note, hash);
    return hash;
  };
  return {
    folder,
    names: filesIn(folder),
    missingBytes: () => 0,
    fetch: () => Promise.resolve(),
    async revision(names) {
      const hashes: string[][] = [];
      for (const name of names) hashes.push([name, await hashOf(name)]);
      return digest(hashes);
    },
  };
}
