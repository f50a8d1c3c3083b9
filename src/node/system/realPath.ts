import { realpathSync } from 'node:fs';

/** With links followed, and in the letter case that it has on disk. Windows cannot tell the case on some RAM disks and virtual drives. */
export function realPath(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return realpathSync(file);
  }
}
