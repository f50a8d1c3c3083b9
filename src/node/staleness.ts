import { readFile, stat } from 'node:fs/promises';
import { baseName } from '../core/format';
import type { RunHeader } from '../core/results/run';
import { sourceOf } from '../core/source';
import { decode } from './datasets/decode';
import { contentDigest, hashFile, stampOf } from './digest';

const digests = new Map<string, { stamp: string; digest: Promise<string | undefined> }>();

/** Undefined if it cannot be read. A file is read again only when the file system says that it has changed. */
async function digestOnDisk(file: string): Promise<string | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile()) return undefined;
  const stamp = stampOf(stats);
  if (digests.get(file)?.stamp !== stamp)
    digests.set(file, { stamp, digest: hashFile(file).catch(() => undefined) });
  return digests.get(file)!.digest;
}

/** What has changed since a run, as in "tickets.csv has changed". `unsaved` gives a file's text in the editor, if that has edits. */
export async function stalenessOf(
  { prompt, study, sources = [] }: RunHeader,
  unsaved: (file: string) => string | undefined = () => undefined,
): Promise<string | undefined> {
  const texts = [
    ...(study ? [{ ...study, name: 'the study' }] : []),
    ...(study?.prompt === null ? [] : [{ ...prompt, name: 'the prompt' }]),
  ];
  for (const { file, text, name } of texts) {
    const now =
      unsaved(file) ??
      (await readFile(file)
        .then((bytes) => decode(file, bytes))
        .catch(() => undefined));
    if (now === undefined) return `${name} was moved or deleted`;
    if (sourceOf(file, now).text !== text) return `${name} has changed`;
  }
  for (const { file, digest } of sources) {
    const text = unsaved(file);
    const now = text === undefined ? await digestOnDisk(file) : contentDigest(text);
    if (now !== digest) return `${baseName(file)} ${now ? 'has changed' : 'was moved or deleted'}`;
  }
  return undefined;
}
