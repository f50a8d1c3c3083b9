import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod';
import { readPart } from './lines';

// A file that says where the entries of some logs are. It is never changed once it is written. It has the length of
// its header, a checksum, the header as JSON, a directory of buckets, and then the places, sorted into those buckets.

/** Where a line is. `lot` is the first 32 bits of its key, which other keys may share. */
export interface LinePlace {
  lot: number;
  log: string;
  start: number;
  length: number;
}

/** The bytes of a log that were looked through. */
export type Stretch = [log: string, start: number, end: number];

const headerSchema = z.object({
  stretches: z.array(z.tuple([z.string(), z.int(), z.int()])),
  places: z.int(),
});

const [prefixBytes, bucketBytes, placeBytes] = [8, 12, 18];
const placesInBucket = 32;
// Reading this many bytes costs about as much as one look-up in the file.
const bytesWorthLookUp = 4096;

const checkOf = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest().readUInt32BE();
const bucketsFor = (places: number) => Math.floor(places / placesInBucket) + 1;

export function indexBytes(stretches: Stretch[], places: LinePlace[]): Buffer {
  const header = Buffer.from(JSON.stringify({ stretches, places: places.length }));
  const numbers = new Map(stretches.map(([log], number) => [log, number]));
  const buckets = Array.from({ length: bucketsFor(places.length) }, (): LinePlace[] => []);
  for (const place of places) buckets[place.lot % buckets.length]!.push(place);

  const directory = prefixBytes + header.length;
  let end = directory + bucketBytes * buckets.length;
  const bytes = Buffer.alloc(end + placeBytes * places.length);
  bytes.writeUInt32BE(header.length, 0);
  bytes.writeUInt32BE(checkOf(header), 4);
  header.copy(bytes, prefixBytes);
  buckets.forEach((bucket, number) => {
    const first = end;
    for (const { lot, log, start, length } of bucket) {
      end = bytes.writeUInt32BE(lot, end);
      end = bytes.writeUInt32BE(numbers.get(log)!, end);
      end = bytes.writeUIntBE(start, end, 6);
      end = bytes.writeUInt32BE(length, end);
    }
    [first, end, checkOf(bytes.subarray(first, end))].forEach((value, i) =>
      bytes.writeUInt32BE(value, directory + bucketBytes * number + 4 * i),
    );
  });
  return bytes;
}

/** Every method throws if the file is gone or damaged. */
export class IndexFile {
  readonly stretches: Stretch[];
  readonly places: number;
  private readonly size: number;
  private readonly directory: number;
  private lookUps = 0;
  private whole: Buffer | undefined;

  constructor(readonly file: string) {
    this.size = statSync(file).size;
    const prefix = this.read(0, prefixBytes);
    this.directory = prefixBytes + prefix.readUInt32BE(0);
    const header = this.checked(prefixBytes, this.directory, prefix.readUInt32BE(4));
    ({ stretches: this.stretches, places: this.places } = headerSchema.parse(JSON.parse(header.toString())));
  }

  placesOf(lot: number): LinePlace[] {
    if (++this.lookUps * bytesWorthLookUp > this.size) this.whole ??= readFileSync(this.file);
    return this.bucket(lot % bucketsFor(this.places)).filter((place) => place.lot === lot);
  }

  allPlaces(): LinePlace[] {
    this.whole ??= readFileSync(this.file);
    return Array.from({ length: bucketsFor(this.places) }, (_, number) => this.bucket(number)).flat();
  }

  private bucket(number: number): LinePlace[] {
    const at = this.directory + bucketBytes * number;
    const listed = this.read(at, at + bucketBytes);
    const bytes = this.checked(listed.readUInt32BE(0), listed.readUInt32BE(4), listed.readUInt32BE(8));
    return Array.from({ length: bytes.length / placeBytes }, (_, i) => ({
      lot: bytes.readUInt32BE(placeBytes * i),
      log: this.stretches[bytes.readUInt32BE(placeBytes * i + 4)]![0],
      start: bytes.readUIntBE(placeBytes * i + 8, 6),
      length: bytes.readUInt32BE(placeBytes * i + 14),
    }));
  }

  private checked(start: number, end: number, check: number): Buffer {
    const bytes = start <= end && end <= this.size ? this.read(start, end) : undefined;
    if (!bytes || checkOf(bytes) !== check) throw new Error(`${this.file} is damaged.`);
    return bytes;
  }

  private read(start: number, end: number): Buffer {
    return this.whole?.subarray(start, end) ?? readPart(this.file, start, end - start);
  }
}
