import type { HubFile } from './hub';

/** Where a checkpoint's files come from: a folder, or a repository at one commit. */
export interface CheckpointSource {
  folder: string;
  /** Every file that it has, on this machine or not. */
  names: string[];
  /** The hub's list of them, with their hashes. */
  listed?: HubFile[];
  sizeOf(names: string[]): number;
  /** How many bytes of these files are still to download, or are damaged. */
  missingBytes(names: string[]): Promise<number>;
  /** Brings these files into `folder`. */
  fetch(names: string[], title: string): Promise<void>;
  /** What stands for the contents of these files, once they are here. */
  revision(names: string[]): Promise<string>;
}
