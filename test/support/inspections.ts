import path from 'node:path';
import { inspect } from '../../src/core/inspection/inspect';
import type { Extents } from '../../src/core/inspection/listing';
import { diskFiles } from '../../src/node/files';
import { scratchFolder } from './scratch';

/** Of the first of the files, or with `prompt` of that prompt's first dataset. */
export async function inspected(
  files: Record<string, string>,
  { prompt, extents }: { prompt?: string; extents?: Extents } = {},
) {
  const folder = scratchFolder(files);
  const file = path.join(folder, prompt === undefined ? Object.keys(files)[0]! : 'p.prompty');
  return (await inspect({ file, text: prompt, overrides: [], extents }, diskFiles(folder)))[0]!;
}
