import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { ColumnMetaData, Compressors, FileMetaData } from 'hyparquet';
import { compressors, decompressZstd } from 'hyparquet-compressors';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { cellTooLong, checkSize, checkUnpackedSize, limits, pastLimit } from '../../core/data/table';

// A small Parquet file can stand for any amount of data, and its footer can understate that.

type PageHeader = ReturnType<typeof parquetHeader>;

/** These give no more than a page's header announces. */
export const boundedCompressors: Compressors = {
  ...compressors,
  GZIP: (input, length) => new Uint8Array(gunzipSync(input, { maxOutputLength: length + 1 })),
  BROTLI: (input, length) => new Uint8Array(brotliDecompressSync(input, { maxOutputLength: length + 1 })),
  ZSTD: (input, length) => decompressZstd(input, new Uint8Array(length)),
};

const readerOf = (bytes: Uint8Array) => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset: 0,
});

function* pagesOf(file: Uint8Array, chunk: ColumnMetaData) {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const bytes = file.subarray(start, start + Number(chunk.total_compressed_size));
  for (const reader = readerOf(bytes); reader.offset < bytes.length - 1;) {
    const header = parquetHeader(reader);
    const data = header.data_page_header ?? header.data_page_header_v2;
    const values = (data ?? header.dictionary_page_header)?.num_values ?? 0;
    if (!(Math.min(header.compressed_page_size, header.uncompressed_page_size, values) >= 0))
      throw new Error('a page has no valid size');
    yield {
      header,
      data,
      values,
      stored: bytes.subarray(reader.offset, (reader.offset += header.compressed_page_size)),
    };
  }
}

export const rowsIn = ({ row_groups }: FileMetaData): number =>
  row_groups.reduce((sum, group) => sum + Math.max(0, Number(group.num_rows)), 0);

/** Goes by the pages' own headers, which are what the reader allocates by. */
export function checkPages(file: string, bytes: Uint8Array, metadata: FileMetaData, columns: number): void {
  checkSize(file, Math.max(rowsIn(metadata), Number(metadata.num_rows)), columns);
  let [size, cells] = [0, 0];
  for (const group of metadata.row_groups) {
    for (const chunk of group.columns.flatMap(({ meta_data }) => meta_data ?? [])) {
      const path = getSchemaPath(metadata.schema, chunk.path_in_schema);
      const levels = [getMaxRepetitionLevel(path), getMaxDefinitionLevel(path)];
      let inChunk = 0;
      for (const { header, data, values, stored } of pagesOf(bytes, chunk)) {
        checkUnpackedSize(file, (size += header.uncompressed_page_size));
        if (data) [inChunk, cells] = [inChunk + values, cells + values];
        if (Math.max(cells, values) > limits.cells) throw pastLimit(file, 'cells');
        if (!levels[0] && inChunk > Number(group.num_rows))
          throw new Error('a column has more values than the file has rows');
        // An item of a list is written with at least three characters.
        if (3 * inChunk > limits.cellLength * Number(group.num_rows)) throw cellTooLong(file, 1);
        if (data?.encoding === 'DELTA_BYTE_ARRAY' && values > 0)
          checkUnpackedSize(
            file,
            (size += repeatedBytesIn(valueBytesOf(header, stored, chunk, levels), values)),
          );
      }
    }
  }
}

/** A page without the levels at its start, which say where lists and nulls are. */
function valueBytesOf(header: PageHeader, stored: Uint8Array, { codec }: ColumnMetaData, levels: number[]) {
  const { data_page_header_v2: second, uncompressed_page_size: size } = header;
  if (second) {
    const start = second.repetition_levels_byte_length + second.definition_levels_byte_length;
    const rest = stored.subarray(start);
    return second.is_compressed === false || size === start
      ? rest
      : decompressPage(rest, size - start, codec, boundedCompressors);
  }
  return levels
    .filter(Boolean)
    .reduce(
      (page) => page.subarray(4 + readerOf(page).view.getUint32(0, true)),
      decompressPage(stored, size, codec, boundedCompressors),
    );
}

/** In this encoding, each text first says how many bytes of the one before it repeats. */
function repeatedBytesIn(page: Uint8Array, mostValues: number): number {
  if (page.length === 0) return 0;
  const start = readerOf(page);
  const [, , values] = [readVarInt(start), readVarInt(start), readVarInt(start)];
  const lengths = new Int32Array(Math.min(values, mostValues));
  deltaBinaryUnpack(readerOf(page), lengths.length, lengths);
  return lengths.reduce((sum, length) => sum + Math.max(0, length), 0);
}

/** A dictionary lets many rows share one value in memory. This sums the columns before each row gets a copy. */
export function decodedSizeCheck(file: string): (column: unknown[]) => void {
  let size = 0;
  return (column) => {
    column.forEach((data, i) => {
      const length = leastLengthOf(data);
      // A structure becomes several cells.
      const isOneCell = typeof data === 'string' || Array.isArray(data);
      if (isOneCell && length > limits.cellLength) throw cellTooLong(file, i + 1);
      checkUnpackedSize(file, (size += length));
    });
  };
}

function leastLengthOf(data: unknown): number {
  if (typeof data === 'string' || data instanceof Uint8Array) return data.length;
  if (typeof data !== 'object' || data === null) return 0;
  const items: unknown[] = Array.isArray(data) ? data : Object.values(data);
  return items.reduce<number>(
    (sum, item) => sum + leastLengthOf(item),
    Array.isArray(data) ? 2 * items.length : 0,
  );
}
