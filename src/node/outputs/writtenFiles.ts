import { existsSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { digest } from '../system/digest';
import { realPath } from '../system/realPath';
import { modelLocations } from '../models/locations';
import { readNote, writeNote } from '../models/notes';

// What Assay remembers of the files that it has written. The notes hold hashes and no text. They lie in the user's
// cache, since a store depends on the working directory, and a note beside the file would be litter.

const guardsSchema = z.object({
  /** Stands for the file's main column, and so finds the note for a copy. */
  contents: z.string(),
  columns: z.array(z.string()),
  /** How many different cells the main column has, and some of them. */
  texts: z.number(),
  landmarks: z.array(z.string()),
  guarded: z.array(z.string()),
});
const noteSchema = z.object({ digest: z.string(), guards: guardsSchema.optional() });

export type Guards = z.infer<typeof guardsSchema>;
type WrittenNote = z.infer<typeof noteSchema>;

const noteFile = (key: string) => path.join(modelLocations(process.env).cache, 'written', `${key}.json`);
const keyOf = (file: string) => digest(existsSync(file) ? realPath(file) : file);

export async function noteWritten(file: string, note: WrittenNote): Promise<void> {
  await writeNote(noteFile(keyOf(file)), note);
  if (note.guards) await writeNote(noteFile(note.guards.contents), note.guards);
}

/** About what Assay last wrote at this path. The file may have changed since. */
export function noteAt(file: string): Promise<WrittenNote | undefined> {
  return readNote(noteFile(keyOf(file)), noteSchema);
}

export function guardsOfContents(contents: string): Promise<Guards | undefined> {
  return readNote(noteFile(contents), guardsSchema);
}
