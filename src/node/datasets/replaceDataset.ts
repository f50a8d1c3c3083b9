import { readFileSync } from 'node:fs';
import { access, constants, open, rm, stat } from 'node:fs/promises';
import { contentDigest } from '../system/digest';
import { realPath } from '../system/realPath';
import { rename } from '../system/rename';

/** The superuser may write to any file, and replacing one needs only its folder, so the file's own mode is checked too. */
export async function isWritable(file: string): Promise<boolean> {
  const { mode } = await stat(file);
  const mayWrite = await access(file, constants.W_OK).then(
    () => true,
    () => false,
  );
  return mayWrite && (mode & 0o222) !== 0;
}

/**
 * Replaces a file whole, if it still has the contents with this digest and `isFree` says so. Those checks come after the
 * slow write, which write-file-atomic has no place for. The caller makes sure that it is the only one to do this.
 */
export async function replaceUnchanged(
  file: string,
  { digest, content }: { digest: string; content: Uint8Array },
  isFree: () => boolean,
): Promise<boolean> {
  const target = realPath(file);
  // Always the same name, so that the next save clears away what a crash has left.
  const partial = `${target}.assay-partial`;
  const { mode, uid, gid } = await stat(target);
  try {
    await rm(partial, { force: true });
    const handle = await open(partial, 'wx', mode);
    try {
      await handle.writeFile(content);
      // Not every user or file system can set these.
      await Promise.allSettled([handle.chown(uid, gid), handle.chmod(mode)]);
      await handle.sync();
    } finally {
      await handle.close();
    }
    if (contentDigest(readFileSync(target)) !== digest || !isFree()) return false;
    await rename(partial, target);
    return true;
  } finally {
    await rm(partial, { force: true });
  }
}
