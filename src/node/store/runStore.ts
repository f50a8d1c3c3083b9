import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import * as format from './runFormat';
import {
  InputError,
  inputError,
  messageOf,
  RunError,
  wholeLine,
  type Diagnostic,
} from '../../core/diagnostics';
import { quote } from '../../core/names';
import { hasOutdatedHeadline, conclusionOf } from '../../core/runs/headline';
import type { Run, RunHeader, RunSummary, RunWriter } from '../../core/runs/run';
import { stampOf } from '../system/digest';
import { removeFirstView } from './firstViews';
import { parseLine, readLastLine, readLines } from './lines';
import { makeFolder, requireRemovable, writing } from './location';
import { movedBy, readMoves } from './moves';
import { rowDecoder, rowEncoder } from './rowLines';
import { isBeingWritten, keepFresh, thisWriter } from './runWriters';

const extension = '.jsonl';

/** A stored run is never rewritten, so one with an outdated headline is judged again, once in each process. */
const renewedEndings = new Map<string, RunSummary['ending']>();

/** Sorts by time, to the second. */
export function newRunId(): string {
  const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${time}-${randomBytes(3).toString('hex')}`;
}

/** The runs in one `.assay` folder. Each is a file that only the process which made it appends to. */
export class RunStore {
  private readonly runs: string;

  constructor(readonly folder: string) {
    this.runs = path.join(folder, 'runs');
  }

  create(header: RunHeader): RunWriter {
    const file = this.fileOf(header.id);
    const lines = (values: unknown[]) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
    const first = {
      format: format.formatName,
      version: format.formatVersion,
      header: format.toStoredHeader(header, this.folder),
      writer: thisWriter(),
    };
    writing(this.folder, () => {
      makeFolder(this.folder, this.runs);
      writeFileSync(file, lines([first]), { flag: 'wx' });
    });
    const stopWriting = keepFresh(file);
    const encode = rowEncoder();
    let isWhole = true;
    const append = (values: unknown[]) => {
      // Nothing follows a write that may have stopped mid-line, and a deleted run stays deleted.
      if (!isWhole || !existsSync(file)) return;
      isWhole = false;
      writing(this.folder, () => {
        appendFileSync(file, lines(values));
      });
      isWhole = true;
    };
    return {
      append: (rows) => {
        append(rows.map(encode));
      },
      appendFurther: append,
      close: (ending) => {
        try {
          append([{ ending }]);
        } finally {
          stopWriting(isWhole);
        }
      },
    };
  }

  /** The newest first. Files that cannot be opened are reported, and do not hide the others. */
  async list(): Promise<{ runs: RunSummary[]; problems: Diagnostic[] }> {
    const runs: RunSummary[] = [];
    const problems: Diagnostic[] = [];
    const moves = readMoves(this.folder);
    for (const id of await this.ids()) {
      try {
        runs.push(await this.summarize(id, moves));
      } catch (error) {
        if (error instanceof InputError) problems.push(...error.diagnostics);
        else if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
      }
    }
    return { runs: runs.sort((a, b) => b.header.started.localeCompare(a.header.started)), problems };
  }

  /** A file that was cut off opens with every whole row before the cut. Damage elsewhere is an error. */
  async read(id: string): Promise<Run> {
    const file = this.fileOf(await this.resolveId(id));
    const { header, isOfFirstRelease } = await this.readHeader(file);
    const run: Run = { header, rows: [] };
    const decode = rowDecoder(run.header, (number) => {
      throw damaged(file, number);
    });
    let number = 0;
    let unreadable: number | undefined;
    for await (const lines of readLines(file))
      for (const line of lines) {
        if (unreadable) throw damaged(file, unreadable);
        if (++number === 1) continue;
        const row = decode(line, number);
        if (row) {
          run.rows.push(row);
          continue;
        }
        const value = parseLine(line);
        const further = format.furtherLine.safeParse(value).data;
        const ending = further ? undefined : format.endingLine.safeParse(value).data?.ending;
        if (further) (run.further ??= []).push(further);
        else if (ending) run.ending = ending;
        else unreadable = number;
      }
    const { headline, rules } = run.ending ?? {};
    // The first release counted failed rows apart.
    if (headline && headline.rows + (rules ? 0 : headline.failed) !== run.rows.length)
      throw damaged(file, number);
    if (isOfFirstRelease) (await import('./firstRelease')).addGroups(run);
    if (hasOutdatedHeadline(run)) Object.assign(run.ending!, conclusionOf(run));
    return run;
  }

  /** The whole id of a run, or those of a study's runs in their order. */
  async runsNamed(given: string): Promise<string[]> {
    const isRun = (await this.ids()).some((id) => isNamed(id, given));
    const runs = isRun
      ? []
      : (await this.list()).runs.filter(({ header }) => header.study && isNamed(header.study.id, given));
    if (runs.length === 0) return [await this.resolveId(given)];
    return runs.sort((a, b) => a.header.study!.index - b.header.study!.index).map(({ header }) => header.id);
  }

  has(wholeId: string): boolean {
    return existsSync(this.fileOf(wholeId));
  }

  /** By this process or another. The run of one that was killed is not. */
  isBeingWritten(wholeId: string): Promise<boolean> {
    return isBeingWritten(this.fileOf(wholeId));
  }

  /** Throws if `remove` would refuse the run. */
  async requireRemovable(wholeId: string): Promise<void> {
    requireRemovable(this.folder, 'runs');
    if (await this.isBeingWritten(wholeId))
      throw inputError(
        undefined,
        `Nothing was removed, since run ${wholeId} is still being written. Cancel that evaluation, or let it finish.`,
      );
  }

  /** Returns the whole id. */
  async remove(id: string): Promise<string> {
    const whole = await this.resolveId(id);
    await this.requireRemovable(whole);
    await removeFirstView(this.folder, whole);
    await rm(this.fileOf(whole), { force: true }).catch((error: unknown) => {
      throw new RunError(
        `Run ${whole} cannot be removed (${messageOf(error)}). Make ${this.folder} writable.`,
      );
    });
    return whole;
  }

  private async summarize(id: string, moves: ReturnType<typeof readMoves>): Promise<RunSummary> {
    const file = this.fileOf(id);
    const { header } = await this.readHeader(file, moves);
    const ending = format.endingLine.safeParse(parseLine(await readLastLine(file))).data?.ending;
    if (!hasOutdatedHeadline({ header, ending })) return { header, ending };
    const key = [file, stampOf(await stat(file))].join();
    if (!renewedEndings.has(key)) renewedEndings.set(key, (await this.read(id)).ending);
    return { header, ending: renewedEndings.get(key) };
  }

  private async readHeader(file: string, moves = readMoves(this.folder)) {
    for await (const [line] of readLines(file, 65_536)) {
      const value = parseLine(line!);
      const written = format.formatLine.safeParse(value).data?.version;
      if (written !== undefined && written > format.formatVersion) {
        throw inputError(
          wholeLine(file, 1),
          `This run has format version ${written}, and this Assay reads up to ${format.formatVersion}. Update Assay.`,
        );
      }
      const header = written ? format.headerLine.safeParse(value).data?.header : undefined;
      if (!header) break;
      // The file's name is the id, even if it was copied.
      const stored = { ...(header as unknown as RunHeader), id: path.basename(file, extension) };
      const isOfFirstRelease = !header.overrides;
      const current = isOfFirstRelease ? (await import('./firstRelease')).currentHeader(stored) : stored;
      const since = (await moves).filter(({ at }) => at > current.started);
      const asRun = format.fromStoredHeader(current, this.folder);
      const hasMoved = since.length > 0 && format.pathsIn(asRun).some((one) => movedBy(since, one) !== one);
      return {
        header: hasMoved ? (await import('./movedHeader')).movedHeader(asRun, since) : asRun,
        isOfFirstRelease,
      };
    }
    throw damaged(file, 1);
  }

  private async ids(): Promise<string[]> {
    const names = existsSync(this.runs) ? await readdir(this.runs) : [];
    return names.filter((name) => name.endsWith(extension)).map((name) => path.basename(name, extension));
  }

  private async resolveId(given: string): Promise<string> {
    const matches = (await this.ids()).filter((id) => isNamed(id, given));
    if (matches.length === 1) return matches[0]!;
    const fault = matches.length ? 'is more than one' : 'is no';
    throw inputError(
      undefined,
      `There ${fault} run ${quote(given)} in ${this.folder}. "assay runs" lists their ids.`,
    );
  }

  private fileOf(id: string): string {
    return path.join(this.runs, id + extension);
  }
}

/** An id is given whole, or by its last part. */
function isNamed(id: string, given: string): boolean {
  return id === given || id.endsWith(`-${given}`);
}

function damaged(file: string, line: number): InputError {
  return inputError(
    wholeLine(file, line),
    'This run is damaged. Remove it, and evaluate again: cached answers are kept.',
  );
}
