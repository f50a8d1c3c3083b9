import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { groupBy } from '../../core/counting';
import { IndexFile, indexBytes, type LinePlace, type Stretch } from './indexFile';
import { parseLine, readPart, readLinesFrom } from './lines';
import { newRunId } from './runStore';

const indexExtension = '.answer-index';
// Fewer bytes of the logs than this are read at each opening, and get no index file.
const leastBytesToIndex = 256 * 1024;
// Bounds the time and memory that writing one index file takes.
const mostPlacesInFile = 2 ** 17;

/** Undefined for a line that is no entry. */
function lotIn(entry: unknown): number | undefined {
  const key = (entry as { key?: unknown } | null | undefined)?.key;
  return typeof key === 'string' && /^[\da-f]{8}/.test(key) ? parseInt(key.slice(0, 8), 16) : undefined;
}

/** What cannot be read or written here costs only time: the answer is computed again, or the log is read again. */
function attempt<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

/**
 * Finds the entries with one key in a folder of JSON Lines logs, without reading the others. The logs are the truth, and
 * the index files beside them can always be made again. Any process may write one, and they may overlap, so there is no lock.
 */
export class LogIndex {
  private readonly indexFolder: string;
  private files: IndexFile[] = [];
  /** By log, how far it has been looked through. */
  private readonly ends = new Map<string, number>();
  /** What no index file has yet. */
  private recent = { places: new Map<number, LinePlace[]>(), stretches: [] as Stretch[], count: 0, bytes: 0 };
  /** Index files to stay away from, even where they cannot be removed. */
  private readonly discarded = new Set<string>();
  private canWrite = true;

  private constructor(private readonly folder: string) {
    this.indexFolder = path.join(folder, 'index');
  }

  static async open(folder: string): Promise<LogIndex> {
    const index = new LogIndex(folder);
    // A large cache that has no index yet takes seconds, for which the editor must not freeze.
    for (const steps = index.load(); !steps.next().done;) await setImmediate();
    return index;
  }

  /** The lines that may have this key, parsed, in the order in which each log has them. */
  entriesFor(key: string): unknown[] {
    const lot = lotIn({ key })!;
    let found = this.lookUp(lot);
    if (!found.isSound) {
      Array.from(this.load());
      found = this.lookUp(lot);
    }
    return found.entries;
  }

  /** Takes in what this process has appended to its log. */
  noteAppended(log: string): void {
    Array.from(this.scan(log, this.ends.get(log) ?? 0, Infinity));
    if (this.recent.bytes >= leastBytesToIndex) this.writeRecent();
  }

  /** An index file that has been merged away, is damaged, or no longer fits its logs is dropped. */
  private lookUp(lot: number) {
    const readAll = (places: LinePlace[]) =>
      places.map((place) => {
        const entry = parseLine(
          readPart(path.join(this.folder, place.log), place.start, place.length).toString(),
        );
        if (lotIn(entry) !== lot) throw new Error(`${place.log} has changed.`);
        return { ...place, entry };
      });
    const found = this.files.map((file) => {
      const some = attempt(() => readAll(file.placesOf(lot)));
      if (!some) this.discard(file.file);
      return some;
    });
    found.push(attempt(() => readAll(this.recent.places.get(lot) ?? [])));
    const entries = found
      .flatMap((some) => some ?? [])
      .sort((a, b) => a.log.localeCompare(b.log) || a.start - b.start)
      .map(({ entry }) => entry);
    return { entries, isSound: !found.includes(undefined) };
  }

  /** Yields between stretches of work. */
  private *load(): Generator<void> {
    const namesIn = (folder: string) => attempt(() => readdirSync(folder).sort()) ?? [];
    this.ends.clear();
    this.forgetRecent();
    this.files = namesIn(this.indexFolder)
      .filter((name) => name.endsWith(indexExtension))
      .map((name) => path.join(this.indexFolder, name))
      .filter((file) => !this.discarded.has(file))
      .flatMap((file) => {
        const opened = attempt(() => new IndexFile(file));
        if (!opened) this.discard(file);
        return opened ?? [];
      });
    const indexed = groupBy(joined(this.files.flatMap(({ stretches }) => stretches)), ([log]) => log);
    for (const log of namesIn(this.folder)) {
      const stats = attempt(() => statSync(path.join(this.folder, log)));
      if (!stats?.isFile()) continue;
      let reached = 0;
      for (const [, start, end] of indexed.get(log) ?? []) {
        if (start > reached) yield* this.scan(log, reached, start);
        this.ends.set(log, (reached = end));
      }
      if (stats.size > reached) yield* this.scan(log, reached, Infinity);
    }
    if (this.recent.bytes >= leastBytesToIndex) this.writeRecent();
  }

  private *scan(log: string, from: number, to: number): Generator<void> {
    const parts = readLinesFrom(path.join(this.folder, log), from);
    let start = from;
    for (let lines; start < to && (lines = attempt(() => parts.next().value));) {
      const first = start;
      for (const line of lines) {
        if (start >= to) break;
        const [lot, length] = [lotIn(parseLine(line)), line.end - line.start];
        if (lot !== undefined) this.addRecent({ lot, log, start, length });
        // A line without its end may still be being written, so it is looked at again next time.
        if (line.isWhole) start += length + 1;
      }
      this.recent.stretches.push([log, first, start]);
      this.recent.bytes += start - first;
      this.ends.set(log, start);
      if (this.recent.count >= mostPlacesInFile / 2) this.writeRecent();
      yield;
    }
  }

  private addRecent(place: LinePlace): void {
    const { places } = this.recent;
    if (!places.get(place.lot)?.push(place)) places.set(place.lot, [place]);
    this.recent.count++;
  }

  private forgetRecent(): void {
    this.recent = { places: new Map(), stretches: [], count: 0, bytes: 0 };
  }

  /** The new file takes in those that are not much larger, so a look-up has few to read, and a place is copied few times. */
  private writeRecent(): void {
    if (!this.canWrite) return;
    let places = [...this.recent.places.values()].flat();
    const merged: IndexFile[] = [];
    for (const file of this.files.toSorted((a, b) => a.places - b.places)) {
      if (file.places > 2 * places.length || file.places + places.length > mostPlacesInFile) break;
      const more = attempt(() => file.allPlaces());
      if (!more) continue;
      places = places.concat(more);
      merged.push(file);
    }
    const stretches = joined([this.recent, ...merged].flatMap((one) => one.stretches));
    const written = attempt(() => {
      const file = path.join(this.indexFolder, newRunId() + indexExtension);
      mkdirSync(this.indexFolder, { recursive: true });
      writeFileAtomic.sync(file, indexBytes(stretches, places), { fsync: false });
      return new IndexFile(file);
    });
    this.canWrite = written !== undefined;
    if (!written) return;
    this.files = [...this.files.filter((file) => !merged.includes(file)), written];
    this.forgetRecent();
    for (const { file } of merged) this.discard(file);
  }

  private discard(file: string): void {
    this.discarded.add(file);
    attempt(() => rmSync(file, { force: true }));
  }
}

/** In order, with those that touch or overlap made one. */
function joined(stretches: Stretch[]): Stretch[] {
  const all: Stretch[] = [];
  for (const [log, start, end] of stretches.toSorted((a, b) => a[0].localeCompare(b[0]) || a[1] - b[1])) {
    const last = all.at(-1);
    if (last?.[0] === log && start <= last[2]) last[2] = Math.max(last[2], end);
    else all.push([log, start, end]);
  }
  return all;
}
