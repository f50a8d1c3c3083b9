import { getBOMEncoding, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { encode } from 'iconv-lite';

/** `text` in the encoding that `decode` reads `original` with, and with its byte-order mark. */
export function encodeLike(original: Uint8Array, text: string, encoding = 'utf-8'): Buffer {
  const mark = getBOMEncoding(original);
  return encode(text, mark ?? normalizeEncoding(encoding)!, { addBOM: mark !== null });
}
