import { hash } from '../data/hash';
import { inputError, wholeLine } from '../diagnostics';
import { baseName } from '../format';
import { jsonIn } from '../tasks/values';
import { frozenFormat, frozenSchema, type Frozen } from './format';

const bulky = ['data', 'examples', 'readout', 'typicalRows', 'goldSample'];

/** Of all but `location`. A formatter may change the spacing, and the order of keys. */
function checksumOf({ location, checksum, ...rest }: Record<string, unknown>): string {
  const inOrder = (_: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return hash(JSON.stringify(rest, inOrder));
}

/** What people read is indented, and the rest takes a line each. */
export function frozenText(frozen: Frozen): string {
  const whole = { ...frozenFormat, ...frozenSchema.parse(frozen) };
  const isBulky = (key: string) =>
    bulky.includes(key) || (key === 'model' && frozen.model.kind === 'baseline');
  const lines = Object.entries<unknown>({ ...whole, checksum: checksumOf(whole) })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `"${key}": ${JSON.stringify(value, null, isBulky(key) ? 0 : 2)}`);
  return `{\n${lines.join(',\n').replace(/^/gm, '  ')}\n}\n`;
}

export function readFrozen(file: string, text: string): Frozen {
  const refusal = (message: string) => inputError(wholeLine(file, 1), `${baseName(file)} ${message}`);
  const whole = jsonIn(text) as Record<string, unknown> | null | undefined;
  if (whole?.format !== frozenFormat.format)
    throw refusal('is not a frozen classifier, or is damaged. Make one with "assay freeze".');
  if (whole.version !== frozenFormat.version)
    throw refusal(
      `has format version ${JSON.stringify(whole.version)}, and this Assay reads version ${frozenFormat.version}. Upgrade Assay.`,
    );
  if (whole.checksum !== checksumOf(whole))
    throw refusal(
      'was changed after it was frozen, so its figures may not hold. Only "location" can be edited. Restore the file, or freeze the prompt again.',
    );
  const { data, error } = frozenSchema.safeParse(whole);
  if (data) return data;
  const [{ path, message }] = error.issues as [(typeof error.issues)[number]];
  throw refusal(`has a wrong ${path.join('.')} (${message}). Correct it, or freeze the prompt again.`);
}
