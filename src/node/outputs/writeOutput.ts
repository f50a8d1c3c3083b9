import { chmod, rm, stat, writeFile } from 'node:fs/promises';
import { InputError, messageOf, RunError } from '../../core/diagnostics';
import { hashFile } from '../system/digest';
import { rename } from '../system/rename';
import { checkOutput, targetOf, type Output } from './checkOutput';
import { noteWritten, type Guards } from './writtenFiles';

export interface Contents {
  parts: Iterable<string> | Buffer;
  guards?: Guards;
}

/** The file appears under its name only once it is whole. It is checked again, since the work may have taken hours. */
export async function writeOutput(output: Output, { parts, guards }: Contents): Promise<void> {
  const target = targetOf(output.file);
  const partial = `${target}.${process.pid}.partial`;
  let digest: string;
  try {
    // A private file stays private.
    const mode = (await stat(target).catch(() => undefined))?.mode;
    await writeFile(partial, parts, { mode });
    if (mode !== undefined) await chmod(partial, mode).catch(() => undefined);
    digest = await hashFile(partial);
    await checkOutput(output);
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    const fault =
      error instanceof InputError
        ? error.message
        : `${output.file} cannot be written (${messageOf(error)}). Choose another place, or free some space.`;
    throw new RunError(`${fault} Any answers are cached.`);
  }
  try {
    await noteWritten(target, { digest, guards });
  } catch (error) {
    // Without its note, any other file only needs --force to be replaced.
    if (guards)
      throw new RunError(
        `${output.file} was written, but Assay cannot note which cells it put a ' before (${messageOf(error)}), and would read them with it. Set ASSAY_CACHE to a folder that can be written, or write .xlsx or .jsonl.`,
      );
  }
}
