import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { inputError } from '../../core/diagnostics';
import type { LocalModel, Work } from '../../core/evaluation/ports';
import { bytes } from '../../core/format';
import { quote } from '../../core/names';
import { shardsOf, singleWeightsFile, weightsIndexFile } from '../../engine/checkpoint/safetensors';
import { configFile, readSpec } from '../../engine/checkpoint/spec';
import { parseLine } from '../store/lines';
import { checkpointFilesIn, descriptionFiles, requireFiles } from './checkpointFiles';
import { download } from './download';
import { NetworkError, Repository, type HubFile } from './hub';
import type { ModelLocations } from './locations';
import { withLock } from './lock';

export interface Checkpoint {
  folder: string;
  revision: string;
}

const fileList = z.array(z.object({ name: z.string(), size: z.number() }));

/**
 * A model's files in Hugging Face's cache, downloading those that are missing. One that is complete is used without
 * the network, at the commit that its revision stood for when it was downloaded.
 */
export async function hubCheckpoint(
  model: LocalModel,
  locations: ModelLocations,
  token: string | undefined,
  work: Work,
): Promise<Checkpoint> {
  const { revision = 'main' } = model;
  if (!/^\w[\w.-]*(\/\w[\w.-]*)*$/.test(revision)) {
    throw inputError(
      model.place,
      `${quote(revision)} is not a branch, a tag or a commit. Correct model.revision.`,
    );
  }
  const name = `models--${model.id.replace('/', '--')}`;
  const root = path.join(locations.hubCache, name);
  const reference = path.join(root, 'refs', revision);
  const at = (commit: string) => ({ folder: path.join(root, 'snapshots', commit), revision: commit });
  // Another program may have fetched only some files, so Assay keeps its own list of what a commit needs.
  const listOf = (commit: string) => path.join(locations.cache, 'checkpoints', name, `${commit}.json`);

  const known = at(existsSync(reference) ? readFileSync(reference, 'utf8').trim() : revision);
  const listed = existsSync(listOf(known.revision)) ? readFileSync(listOf(known.revision), 'utf8') : '';
  if (fileList.safeParse(parseLine(listed)).data?.every((file) => isWhole(known.folder, file))) return known;

  work.onActivity({ title: `Looking up ${model.id}` });
  const repository = new Repository(model, { endpoint: locations.endpoint, token, signal: work.signal });
  let remote;
  try {
    remote = await repository.resolve(revision);
  } catch (error) {
    if (error instanceof NetworkError && !listed && looksComplete(known.folder)) return known;
    throw error;
  }
  const { commit, files } = remote;
  const { folder } = at(commit);
  const has = (wanted: string) => files.some((file) => file.name === wanted);

  const fetchFiles = async (names: string[], title: string) => {
    const wanted = files.filter((file) => names.includes(file.name));
    const missing = wanted.filter((file) => !isWhole(folder, file));
    const total = missing.reduce((sum, { size }) => sum + size, 0);
    let done = 0;
    for (const file of missing) {
      const onProgress = (received: number) => {
        work.onActivity({ title: `${title} (${bytes(total)})`, share: (done + received) / total });
      };
      const target = path.join(root, 'blobs', file.hash);
      await mkdir(path.dirname(target), { recursive: true });
      if (!isWhole(path.dirname(target), { ...file, name: file.hash })) {
        await download({ repository, commit, file, target, signal: work.signal, onProgress });
      }
      await link(target, path.join(folder, file.name));
      done += file.size;
    }
    return wanted;
  };

  return withLock(path.join(locations.hubCache, '.locks', name, 'assay'), work, async () => {
    requireFiles([configFile], has);
    const descriptions = await fetchFiles(descriptionFiles, `Downloading the description of ${model.id}`);
    readSpec(folder);
    const isSharded = !has(singleWeightsFile) && has(weightsIndexFile);
    const weightNames = isSharded ? shardsOf(path.join(folder, weightsIndexFile)) : [singleWeightsFile];
    requireFiles(['tokenizer.json', ...weightNames], has);
    const weights = await fetchFiles(weightNames, `Downloading ${model.id}`);
    if (revision !== commit) await write(reference, commit);
    await write(listOf(commit), JSON.stringify([...descriptions, ...weights]));
    return at(commit);
  });
}

function isWhole(folder: string, { name, size }: Pick<HubFile, 'name' | 'size'>): boolean {
  return statSync(path.join(folder, name), { throwIfNoEntry: false })?.size === size;
}

function looksComplete(folder: string): boolean {
  try {
    return checkpointFilesIn(folder).includes('tokenizer_config.json');
  } catch {
    return false;
  }
}

async function link(blob: string, file: string): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await rm(file, { force: true });
  // Windows allows links only in developer mode. Python's library moves the file then too.
  await symlink(path.relative(path.dirname(file), blob), file).catch(() => rename(blob, file));
}

async function write(file: string, text: string): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, text);
}
