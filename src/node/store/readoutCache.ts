import { readFile } from 'node:fs/promises';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { FittedReadouts } from '../../core/readout/readout';
import { contentDigest } from '../system/digest';
import { makeFolder, writing } from './location';

// A file is a checksum, a line end, and the readouts as JSON. Its name is a hash of all that they were fitted on.

const fileOf = (store: string, id: string) => path.join(store, 'readouts', `${id}.json`);

/** Undefined if there is none, or it is damaged. */
export async function readReadouts(store: string, id: string): Promise<FittedReadouts | undefined> {
  const [check, json = ''] = (await readFile(fileOf(store, id), 'utf8').catch(() => '')).split('\n');
  return check === contentDigest(json) ? (JSON.parse(json) as FittedReadouts) : undefined;
}

export function writeReadouts(store: string, id: string, readouts: FittedReadouts): void {
  const [file, json] = [fileOf(store, id), JSON.stringify(readouts)];
  writing(store, () => {
    makeFolder(store, path.dirname(file));
    writeFileAtomic.sync(file, `${contentDigest(json)}\n${json}`);
  });
}
