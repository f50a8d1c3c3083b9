import { statSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { HubFile } from './hub';
import type { ModelLocations } from './locations';

/** A commit's files, which Assay notes so that it knows offline what a model needs. */
export const listingSchema = z.object({
  id: z.string(),
  commit: z.string(),
  files: z.array(z.object({ name: z.string(), size: z.number(), hash: z.string() })),
});

/** One repository's places in Hugging Face's standard cache, and in Assay's. */
export function repositoryPaths({ hubCache, cache }: ModelLocations, id: string) {
  const name = `models--${id.replace('/', '--')}`;
  const root = path.join(hubCache, name);
  return {
    reference: (revision: string) => path.join(root, 'refs', revision),
    snapshot: (commit: string) => path.join(root, 'snapshots', commit),
    blob: ({ hash }: HubFile) => path.join(root, 'blobs', hash),
    lock: path.join(hubCache, '.locks', name, 'assay'),
    listing: (commit: string) => path.join(cache, 'checkpoints', `${name}--${commit}.json`),
  };
}

export function hasSize(file: string, { size }: HubFile): boolean {
  return statSync(file, { throwIfNoEntry: false })?.size === size;
}

/** A branch, a tag or a commit, which is also safe as a path. */
export function isRevision(text: string): boolean {
  return /^\w[\w.-]*(\/\w[\w.-]*)*$/.test(text);
}
