import { existsSync } from 'node:fs';
import { open, rm, stat } from 'node:fs/promises';
import { RunError } from '../../core/diagnostics';
import { rename } from '../system/rename';
import { contentHash } from './fileHashes';
import { isGitHash, type HubFile, type Repository } from './hub';

export interface Download {
  repository: Repository;
  commit: string;
  file: HubFile;
  target: string;
  signal: AbortSignal;
  /** The bytes of this file that are on disk. */
  onProgress: (bytes: number) => void;
}

/** Continues an earlier attempt, and gives the file its name only once its hash is right. */
export async function download({
  repository,
  commit,
  file,
  target,
  signal,
  onProgress,
}: Download): Promise<void> {
  const partial = `${target}.assay-partial`;
  let received = existsSync(partial) ? (await stat(partial)).size : 0;
  if (received < file.size || received === 0) {
    const response = await repository.open(commit, file, received);
    if (response.status !== 206) received = 0;
    const handle = await open(partial, received ? 'a' : 'w');
    try {
      for await (const chunk of response.body! as AsyncIterable<Uint8Array>) {
        await handle.appendFile(chunk);
        onProgress((received += chunk.length));
        if (received > file.size) break;
      }
    } catch (error) {
      throw (error as NodeJS.ErrnoException).syscall ? error : repository.explain(error);
    } finally {
      await handle.close();
    }
    if (received < file.size) throw repository.explain(new Error(`${file.name} was cut off`));
  }

  if ((await contentHash(partial, signal, isGitHash(file))) !== file.hash) {
    await rm(partial);
    throw new RunError(`The download of ${file.name} does not match its hash, and was discarded. Try again.`);
  }
  await rename(partial, target);
}
