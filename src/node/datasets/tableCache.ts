import type { KeepsJson, Table } from '../../core/data/table';
import type { DatasetSettings } from '../../core/settings/datasetSchema';
import { contentDigest } from '../system/digest';
import { readTable } from './readTable';

interface Entry {
  version: string;
  label: string;
  isRead?: boolean;
  reading: Promise<{ table: Table; digest: string }>;
}

const mostKept = 6;

/** The tables that were read last, and the errors of those that could not be. */
export class TableCache {
  private readonly kept = new Map<string, Entry>();

  /** `version` stands for the file's contents, and `read` gives them. */
  get(dataset: DatasetSettings & KeepsJson, version: string, read: () => Buffer | string) {
    const { file, label, columns, header, sheet, encoding, delimiter, keepsJson } = dataset;
    const key = JSON.stringify([file, columns, header, sheet, encoding, delimiter, keepsJson]);
    let entry = this.kept.get(key);
    // In these formats, gold's name only confirms a header that was in doubt.
    const fits = entry?.label === label.join() || (entry?.isRead && /\.(csv|tsv|jsonl)$/i.test(file));
    if (entry?.version !== version || !fits) {
      const content = read();
      const digest = contentDigest(content);
      const added: Entry = {
        version,
        label: label.join(),
        reading: readTable(content, dataset).then((table) => {
          added.isRead = true;
          return { table, digest };
        }),
      };
      entry = added;
    }
    this.kept.delete(key);
    this.kept.set(key, entry);
    if (this.kept.size > mostKept) this.kept.delete(this.kept.keys().next().value!);
    return entry.reading;
  }
}
