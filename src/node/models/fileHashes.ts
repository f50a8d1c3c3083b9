import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Work } from '../../core/work';
import { digest, hashFile, stampOf } from '../system/digest';
import { readNote, writeNote } from './notes';

/** SHA-256, or with `asGit` the SHA-1 that git gives a file. */
export async function contentHash(file: string, signal: AbortSignal, asGit = false): Promise<string> {
  return hashFile(
    file,
    signal,
    asGit ? createHash('sha1').update(`blob ${(await stat(file)).size}\0`) : undefined,
  );
}

/** The same, noted in `cache`, so that a file is read again only when the file system says that it has changed. */
export async function notedHash(file: string, cache: string, work: Work, asGit = false): Promise<string> {
  const stats = await stat(file);
  const note = path.join(cache, 'hashes', digest([file, stampOf(stats), asGit]));
  const noted = await readNote(note, z.string());
  if (noted !== undefined) return noted;
  if (stats.size > 1e7) work.onActivity({ title: `Checking ${path.basename(file)}` });
  const hash = await contentHash(file, work.signal, asGit);
  await writeNote(note, hash);
  return hash;
}
