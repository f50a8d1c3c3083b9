import { closeSync, constants, createReadStream, existsSync, openSync, accessSync, statSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { inputError, messageOf } from '../../core/diagnostics';
import { realPath } from '../system/realPath';
import { hashFile } from '../system/digest';
import { isRowsFile } from './rowsFormat';
import { noteAt } from './writtenFiles';

/** A file to write for the user. Plain data, so that it can cross to a worker. */
export interface Output {
  file: string;
  /** The files that the work reads or names, which are never replaced. */
  inputs: string[];
  /** The user has agreed to lose what the file holds. */
  force?: boolean;
}

const refusal = (message: string) => inputError(undefined, message);

/** A link is written through, and stays a link. */
export function targetOf(file: string): string {
  return existsSync(file) ? realPath(file) : path.resolve(file);
}

/** Refuses before long work what would otherwise fail after it, or lose data. */
export async function checkOutput({ file, inputs, force }: Output): Promise<void> {
  const folder = path.dirname(existsSync(file) ? targetOf(file) : file);
  try {
    accessSync(`${folder}/.`, constants.W_OK);
  } catch {
    throw refusal(`Nothing can be written to ${folder}. Make that folder, or choose another.`);
  }
  const existing = statsOf(file);
  if (!existing) return;
  if (!existing.isFile())
    throw refusal(`${file} is a ${existing.isDirectory() ? 'folder' : 'device or a pipe'}. Name a file.`);
  if (inputs.map(statsOf).some((input) => input?.dev === existing.dev && input.ino === existing.ino))
    throw refusal(
      `Writing ${file} would overwrite a dataset or another file that is being read, or that the prompt or study names. Choose another name.`,
    );
  checkReplaceable(file);
  if (!force && (await holdsOtherWork(file)))
    throw refusal(
      `${file} exists, and Assay did not write it or it has changed since. Choose another name, or replace it with --force.`,
    );
}

function statsOf(file: string) {
  return existsSync(file) ? statSync(file, { bigint: true }) : undefined;
}

function checkReplaceable(file: string): void {
  // Excel and LibreOffice keep these beside a file that they have open, and would later save over the new one.
  const lock = [file, targetOf(file)]
    .map((one) => path.parse(one))
    .flatMap(({ dir, base }) => [`~$${base}`, `.~lock.${base}#`].map((name) => path.join(dir, name)))
    .find((one) => existsSync(one));
  if (lock !== undefined)
    throw refusal(
      `${file} is open in a spreadsheet. Close it, or choose another name. If it is not open, delete ${lock}.`,
    );
  // Renaming over a file ignores its permissions, and so does the root user.
  if ((statSync(file).mode & 0o222) === 0)
    throw refusal(`${file} is read-only. Make it writable, or choose another name.`);
  try {
    closeSync(openSync(file, 'r+'));
  } catch (error) {
    throw refusal(
      `${file} cannot be written (${messageOf(error)}). Close it in any program that has it open, check its permissions, or choose another name.`,
    );
  }
}

/** Whether replacing a file could lose something that Assay cannot make again. */
export async function holdsOtherWork(file: string): Promise<boolean> {
  if (!statsOf(file)?.size) return false;
  // A checkout or a merge changes such a file, and saving again is how it is kept up to date.
  if (await isSavedOutcomes(file)) return false;
  const note = await noteAt(file);
  return note ? note.digest !== (await hashFile(file)) : !(await isRowsFile(file));
}

async function isSavedOutcomes(file: string): Promise<boolean> {
  const beginning = await text(createReadStream(file, { end: 99 })).catch(() => '');
  return /^\s*\{\s*"format":\s*"assay-outcomes",\s*"version":\s*1,/.test(beginning);
}
