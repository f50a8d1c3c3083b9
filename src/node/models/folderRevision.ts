import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Work } from '../../core/evaluation/ports';
import { digest, hashFile } from '../digest';
import { checkpointFilesIn } from './checkpointFiles';

/** A hash of a checkpoint folder's contents. A file is read again only when the file system says it has changed. */
export async function folderRevision(folder: string, cache: string, work: Work): Promise<string> {
  const hashes: [string, string][] = [];
  for (const name of checkpointFilesIn(folder)) {
    const file = path.join(folder, name);
    const { size, mtimeMs, ctimeMs, ino } = await stat(file);
    const note = path.join(cache, 'hashes', digest([file, size, mtimeMs, ctimeMs, ino]));
    let hash = await readFile(note, 'utf8').catch(() => '');
    if (hash.length !== 64) {
      work.onActivity({ title: `Reading ${name}` });
      hash = await hashFile(file, work.signal);
      await mkdir(path.dirname(note), { recursive: true });
      await writeFile(note, hash);
    }
    hashes.push([name, hash]);
  }
  return digest(hashes);
}
