import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { lock } from 'proper-lockfile';
import { sync as writeFileAtomic } from 'write-file-atomic';
import type { GivenLabel } from '../../core/labelRows/labels';
import { digest } from '../system/digest';

interface WaitingLabel extends GivenLabel {
  /** The journal's file that holds it. */
  entry: string;
}

/** The format's version is in the name, so that another version's entries are left for it. */
const ending = '.v1.json';

/**
 * Labels that are not in their dataset yet. Rewriting a large dataset takes seconds, and this takes a moment. Each label
 * is a file of its own, so that windows which share the journal cannot remove each other's.
 */
export class LabelJournal {
  private latest = 0;

  constructor(private readonly folder: string) {}

  /** It is on disk when this returns. */
  add(label: GivenLabel): void {
    mkdirSync(this.folder, { recursive: true });
    this.latest = Math.max(Date.now(), this.latest + 1);
    const name = `${digest(label.destination.data.file)}-${this.latest}-${randomBytes(4).toString('hex')}${ending}`;
    writeFileAtomic(path.join(this.folder, name), JSON.stringify(label), { mode: 0o600 });
  }

  /** For one dataset or all, in the order given. */
  waiting(file?: string): WaitingLabel[] {
    const start = file === undefined ? '' : digest(file);
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names
      .filter((name) => name.startsWith(start) && name.endsWith(ending))
      .sort()
      .flatMap((name) => {
        const entry = path.join(this.folder, name);
        try {
          return { ...(JSON.parse(readFileSync(entry, 'utf8')) as GivenLabel), entry };
        } catch (error) {
          // Another window has just saved it.
          if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
          throw error;
        }
      });
  }

  /** The oldest goes first, so that a crash in between cannot leave a label without the undo that followed it. */
  remove(labels: WaitingLabel[]): void {
    for (const { entry } of labels) rmSync(entry, { force: true });
  }

  /** One window at a time saves to a dataset. The lock of one that was killed runs out in five seconds. */
  async whileLocked<T>(file: string, work: () => Promise<T>): Promise<T> {
    const release = await lock(path.join(this.folder, digest(file)), {
      realpath: false,
      stale: 5000,
      retries: { retries: 240, minTimeout: 250, maxTimeout: 250 },
      // The dataset is checked for changes just before it is replaced, which is then the guard.
      onCompromised: () => undefined,
    });
    try {
      return await work();
    } finally {
      await release().catch(() => undefined);
    }
  }
}
