import { existsSync } from 'node:fs';
import { link as hardLink, mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { sum } from 'd3-array';
import { inputError } from '../../core/diagnostics';
import { bytes } from '../../core/format';
import type { LocalModel } from '../../core/models/ports';
import { quote } from '../../core/names';
import type { Work } from '../../core/work';
import { rename } from '../system/rename';
import { filesIn } from './checkpointFiles';
import { download } from './download';
import { notedHash } from './fileHashes';
import { folderSource } from './folderSource';
import { isGitHash, Repository, type HubFile } from './hub';
import { hasSize, isRevision, listingSchema, repositoryPaths } from './hubCache';
import { HubConnection, NetworkError } from './hubConnection';
import type { ModelLocations } from './locations';
import { withLock } from './lock';
import { readNote, writeNote } from './notes';
import type { CheckpointSource } from './source';

/**
 * A repository's files in Hugging Face's cache. A revision keeps standing for the commit that it stood for when it was
 * first looked up, so results do not move by themselves, and a downloaded model needs no network.
 */
export async function hubSource(
  model: LocalModel,
  locations: ModelLocations,
  token: string | undefined,
  work: Work,
): Promise<CheckpointSource> {
  const { id, revision = 'main' } = model;
  if (!isRevision(revision)) {
    throw inputError(
      model.place,
      `${quote(revision)} is not a branch, a tag or a commit. Correct model.revision.`,
    );
  }
  const paths = repositoryPaths(locations, id);
  const repository = new Repository(model, new HubConnection(locations, token, work));
  const snapshotSource = (folder: string, commit: string): CheckpointSource => ({
    ...folderSource(folder, locations.cache, work),
    revision: () => Promise.resolve(commit),
  });
  const known = (await readFile(paths.reference(revision), 'utf8').catch(() => revision)).trim();

  const offlineError = (what: string) =>
    new NetworkError(
      `HF_HUB_OFFLINE is set, and ${locations.hubCache} lacks ${what}. Unset it for one run to download that, or point HF_HOME at a cache that has it.`,
    );

  let listing = await readNote(paths.listing(known), listingSchema);
  if (!listing) {
    const snapshot = paths.snapshot(known);
    if (locations.isOffline) {
      const lacking = lackingIn(snapshot);
      if (lacking) throw offlineError(`${lacking} of ${id} at revision ${quote(revision)}`);
      return snapshotSource(snapshot, known);
    }
    work.onActivity({ title: `Looking up ${id}` });
    try {
      listing = { id, ...(await repository.resolve(revision)) };
    } catch (error) {
      if (!(error instanceof NetworkError) || lackingIn(snapshot)) throw error;
      return snapshotSource(snapshot, known);
    }
    await writeNote(paths.listing(listing.commit), listing);
  }

  const { commit, files } = listing;
  const folder = paths.snapshot(commit);
  const isSound = async (stored: string, file: HubFile) =>
    hasSize(stored, file) && (await notedHash(stored, locations.cache, work, isGitHash(file))) === file.hash;
  const missing = async (names: string[]) => {
    const lacking: HubFile[] = [];
    for (const file of files)
      if (names.includes(file.name) && !(await isSound(path.join(folder, file.name), file)))
        lacking.push(file);
    if (lacking.length && locations.isOffline)
      throw offlineError(`${lacking.map(({ name }) => name).join(', ')} of ${id}`);
    return lacking;
  };
  const sizeOf = (some: HubFile[]) => sum(some, ({ size }) => size);

  const fetchMissing = async (wanted: HubFile[], title: string) => {
    const total = sizeOf(wanted);
    let done = 0;
    for (const file of wanted) {
      const onProgress = (received: number) => {
        work.onActivity({ title: `${title} (${bytes(total)})`, share: (done + received) / total });
      };
      const target = paths.blob(file);
      await mkdir(path.dirname(target), { recursive: true });
      if (!(await isSound(target, file)))
        await download({ repository, commit, file, target, signal: work.signal, onProgress });
      await link(target, path.join(folder, file.name));
      done += file.size;
    }
  };

  return {
    folder,
    names: files.map(({ name }) => name),
    listed: files,
    sizeOf: (names) => sizeOf(files.filter(({ name }) => names.includes(name))),
    missingBytes: async (names) => sizeOf(await missing(names)),
    async fetch(names, title) {
      if ((await missing(names)).length)
        await withLock(paths.lock, work, async () => fetchMissing(await missing(names), title));
    },
    async revision() {
      // Only now, since other programs take a reference to mean that its files are there.
      if (known !== commit) {
        await mkdir(path.dirname(paths.reference(revision)), { recursive: true });
        await writeFile(paths.reference(revision), commit);
      }
      return commit;
    },
  };
}

/** What a snapshot needs before it can be used with no list of its files. Another program may have downloaded it. */
function lackingIn(snapshot: string): string | undefined {
  if (!existsSync(snapshot)) return 'every file';
  const names = filesIn(snapshot);
  if (names.some((name) => name.endsWith('.gguf'))) return undefined;
  if (!names.some((name) => /\.(safetensors|onnx)$/.test(name))) return 'the weights';
  return names.includes('tokenizer_config.json') ? undefined : 'tokenizer_config.json';
}

async function link(blob: string, file: string): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await rm(file, { force: true });
  // ONNX Runtime refuses weights that a link takes out of the graph's folder, and Windows allows links only in
  // developer mode. Python's library accepts a plain file too.
  const withoutSymlink = () => hardLink(blob, file).catch(() => rename(blob, file));
  if (file.includes('.onnx')) await withoutSymlink();
  else await symlink(path.relative(path.dirname(file), blob), file).catch(withoutSymlink);
}
