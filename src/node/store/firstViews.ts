import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { contentDigest } from '../system/digest';
import { makeFolder, requireRemovable, writing } from './location';

// A large run's first screen, which the page shows while the rows are read. A file is a checksum, a line end, and JSON.
// The checksum covers the version of Assay too, so no other version reads it.

const fileOf = (store: string, runId: string) => path.join(store, 'views', `${runId}.json`);

/** Undefined if there is none for this version, or it is damaged. */
export async function readFirstView(store: string, runId: string, version: string): Promise<unknown> {
  const [check, json = ''] = (await readFile(fileOf(store, runId), 'utf8').catch(() => '')).split('\n');
  return check === contentDigest(version + json) ? JSON.parse(json) : undefined;
}

export function writeFirstView(store: string, runId: string, version: string, view: object): void {
  const [file, json] = [fileOf(store, runId), JSON.stringify(view)];
  writing(store, () => {
    makeFolder(store, path.dirname(file));
    writeFileAtomic.sync(file, `${contentDigest(version + json)}\n${json}`);
  });
}

/** It quotes the run's rows, so it goes when the run does. */
export async function removeFirstView(store: string, runId: string): Promise<void> {
  requireRemovable(store, 'views');
  await rm(fileOf(store, runId), { force: true });
}
