import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type * as z from 'zod';
import { parseLine } from '../store/lines';
import { rename } from '../system/rename';

/** For notes that can be made again: undefined if the file is absent or damaged. */
export async function readNote<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return schema.safeParse(parseLine(await readFile(file, 'utf8').catch(() => ''))).data;
}

export async function writeNote(file: string, value: unknown): Promise<void> {
  const partial = `${file}.${process.pid}.${Math.random()}`;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(partial, JSON.stringify(value));
  await rename(partial, file);
}
