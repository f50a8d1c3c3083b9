import { readFile } from 'node:fs/promises';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { needsDataSetting } from '../../core/data/neededSetting';
import { inputError, wholeLine } from '../../core/diagnostics';
import { quote } from '../../core/names';

/** A byte-order mark chooses the encoding; otherwise `encoding` does. Bytes that do not fit it are an error. */
export function decode(file: string, bytes: Uint8Array, encoding = 'utf-8'): string {
  const chosen = getBOMEncoding(bytes) ?? encoding;
  try {
    return new TextDecoder(chosen, { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError) {
      const message = `data.encoding cannot be ${quote(chosen)}. Use a name such as utf-8, utf-16le or windows-1252.`;
      throw inputError(wholeLine(file, 1), message, needsDataSetting('encoding'));
    }
    const line = new TextDecoder(chosen)
      .decode(bytes)
      .split('\uFFFD', 1)[0]!
      .split(/\r\n?|\n/).length;
    const message = `This is not ${chosen} text. Set data.encoding, for example to windows-1252, or save the file as UTF-8.`;
    throw inputError(wholeLine(file, line), message, needsDataSetting('encoding'));
  }
}

export async function textOnDisk(file: string, encoding?: string): Promise<string> {
  return decode(file, await readFile(file), encoding);
}
