// The library has no types of its own. These are the parts that Assay uses.
declare module 'yauzl' {
  import type { Readable } from 'node:stream';

  export interface Entry {
    fileName: string;
    uncompressedSize: number;
  }

  export interface ZipFile {
    eachEntry(): AsyncIterable<Entry>;
    /** The stream fails as soon as it has more bytes than the entry says. */
    openReadStreamPromise(entry: Entry): Promise<Readable>;
  }

  export function fromBufferPromise(bytes: Buffer): Promise<ZipFile>;
}
