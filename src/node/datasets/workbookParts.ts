import { buffer } from 'node:stream/consumers';
import { fromBufferPromise, type Entry } from 'yauzl';
import { sum } from 'd3-array';
import { limits } from '../../core/data/table';
import { bytes as formatBytes } from '../../core/format';

/** A workbook's XML files, by their paths. */
export type WorkbookParts = Map<string, Buffer>;

/** Unpacks no more than the limit, even if the zip file understates its sizes. */
export async function unpackWorkbook(bytes: Buffer): Promise<WorkbookParts> {
  const zip = await fromBufferPromise(bytes);
  const entries: Entry[] = [];
  for await (const entry of zip.eachEntry()) if (/\.(xml|rels)$/.test(entry.fileName)) entries.push(entry);
  const size = sum(entries, ({ uncompressedSize }) => uncompressedSize);
  if (size > limits.bytes)
    throw new Error(`unpacked it has ${formatBytes(size)}, and the limit is ${formatBytes(limits.bytes)}`);
  const parts: WorkbookParts = new Map();
  for (const entry of entries)
    parts.set(entry.fileName, await buffer(await zip.openReadStreamPromise(entry)));
  return parts;
}
