import { stat } from 'node:fs/promises';
import { withoutSecrets } from '../core/prompt/secrets';
import { storedTemplateText } from '../core/prompt/templateFile/storedText';
import { differOnlyInPrice } from '../core/studies/priceEdit';
import type { RunHeader, RunSummary } from '../core/runs/run';
import type { Staleness } from '../core/runs/staleness';
import { sourceOf } from '../core/source';
import { textOnDisk } from './datasets/decode';
import { contentDigest, hashFile, stampOf } from './system/digest';

const digests = new Map<string, { stamp: string; digest: Promise<string | undefined> }>();
// The editor gives an extension the text of no larger file.
const largestEdited = 50 * 2 ** 20;

/**
 * Of a file's bytes or, given an encoding, of its text. Undefined if it cannot be read.
 * A file is read again only when the file system says that it has changed.
 */
async function digestOnDisk(file: string, encoding?: string): Promise<string | undefined> {
  const stats = await stat(file).catch(() => undefined);
  if (!stats?.isFile() || (encoding && stats.size > largestEdited)) return undefined;
  const [key, stamp] = [JSON.stringify([file, encoding]), stampOf(stats)];
  if (digests.get(key)?.stamp !== stamp) {
    const digest = encoding ? textOnDisk(file, encoding).then(contentDigest) : hashFile(file);
    digests.set(key, { stamp, digest: digest.catch(() => undefined) });
  }
  return digests.get(key)!.digest;
}

/** A file's text in the editor, if that has edits. */
type Unsaved = (file: string) => string | undefined;

/**
 * What has changed since any of these runs. A study's may each read other files.
 * `accountedFor` is a file whose changes are known not to matter.
 */
export async function stalenessOf(
  runs: RunSummary[],
  unsaved: Unsaved = () => undefined,
  accountedFor?: string,
): Promise<Staleness | undefined> {
  let change: Staleness | undefined;
  for (const { header } of runs) {
    const sources = header.sources?.filter(({ file }) => file !== accountedFor);
    change ??= await changeSince({ ...header, sources }, unsaved);
  }
  return change;
}

async function changeSince(
  { prompt, study, settings, sources = [] }: RunHeader,
  unsaved: Unsaved,
): Promise<Staleness | undefined> {
  const texts = [
    ...(study ? [{ ...study, role: 'study' as const }] : []),
    ...(prompt.file === study?.file ? [] : [{ ...prompt, role: 'prompt' as const }]),
  ];
  const textOf = async (file: string) => unsaved(file) ?? (await textOnDisk(file).catch(() => undefined));
  for (const { file, text, role } of texts) {
    const now = await textOf(file);
    // A study need never have had a file, as with --quantization.
    if (now === undefined && file === study?.file) continue;
    if (now === undefined) return { role, file, isMissing: true };
    const asStored = file === study?.file ? sourceOf(file, now).text : withoutSecrets(now);
    if (asStored !== text && !differOnlyInPrice(file, text, asStored))
      return { role, file, isMissing: false };
  }
  for (const { file, digest } of sources) {
    if (file === prompt.template?.file) {
      const written = await textOf(file);
      if (written !== undefined && storedTemplateText(file, written) === prompt.template.text) continue;
      return { role: 'source', file, isMissing: written === undefined };
    }
    const text = unsaved(file);
    const now = text === undefined ? await digestOnDisk(file) : contentDigest(text);
    if (now === digest) continue;
    // The run may have read edits that were saved since, with a byte-order mark or in another encoding.
    const { encoding = 'utf-8' } =
      [settings.data, settings.examples?.from, settings.learn?.from].find((one) => one?.file === file) ?? {};
    if (text === undefined && (await digestOnDisk(file, encoding)) === digest) continue;
    return { role: 'source', file, isMissing: now === undefined };
  }
  return undefined;
}
