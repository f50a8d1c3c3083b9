import { cpus, hostname } from 'node:os';
import path from 'node:path';
import { engineVersion } from '../../engine/version';
import { digest } from '../system/digest';

/** Where to note what holds for this machine alone. A home folder may be shared by several. */
export function machineNote(cache: string, ...key: string[]): string {
  const machine = [
    // A Mac's name changes with the network that it is on.
    process.platform === 'darwin' ? '' : hostname(),
    cpus()[0]?.model,
    process.env.VK_ICD_FILENAMES,
    process.env.GGML_VK_VISIBLE_DEVICES,
  ];
  return path.join(cache, 'devices', `${digest([key, machine, engineVersion])}.json`);
}
