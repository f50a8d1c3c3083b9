import { statSync } from 'node:fs';
import * as vscode from 'vscode';
import { error, messageOf, type Diagnostic } from '../../core/diagnostics';
import type { LabelRowsBookmark, LabelRowsPageState } from '../../core/labelRows/page';
import type { Action } from '../../core/labelRows/queue';
import { Sitting } from '../../core/labelRows/sitting';
import { isSameDataset } from '../../core/runs/listing';
import { lastResults } from '../../core/runs/history';
import { isFinalTest, type RunSummary } from '../../core/runs/run';
import type { LabelJournal } from '../../node/datasets/labelJournal';
import { stampOf } from '../../node/system/digest';
import { diagnosticsOf } from '../editor/errors';
import { oneAtATime } from '../editor/oneAtATime';
import { newestInputOf } from '../editor/workspace';
import { notifyOfRefusal, type LabelSaver } from './labelSaver';

export interface Surroundings {
  saver: LabelSaver;
  runsOf: (prompt: string) => Promise<RunSummary[]>;
  onChange: () => void;
}

/** Labels that come within this time of each other are saved together. */
const savingDelay = 300;
/** A smaller run can be all right by luck, and would promise too narrow an interval. */
const leastRowsToGoBy = 30;

/** A prompt's dataset while it is labelled. It follows both files, whoever edits them. */
export class LabelledFile {
  private sitting: Sitting | undefined;
  private journal: LabelJournal | undefined;
  /** What the sitting was read from. */
  private read: { prompt?: string; stamp?: string } = {};
  private accuracy: number | undefined;
  private problems: { reading?: Diagnostic[]; saving?: Diagnostic; keeping?: Diagnostic } = {};
  private refusals: string[] = [];
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    private bookmark: LabelRowsBookmark,
    private readonly surroundings: Surroundings,
  ) {}

  get prompt(): string {
    return this.bookmark.prompt;
  }

  private get file(): string | undefined {
    return this.sitting?.snapshot.destination.data.file;
  }

  is({ prompt, index }: LabelRowsBookmark): boolean {
    return prompt === this.prompt && index === this.bookmark.index;
  }

  state(): Omit<LabelRowsPageState, 'handled'> {
    const { reading, saving, keeping } = this.problems;
    return {
      page: 'labelRows',
      bookmark: { ...this.bookmark, progress: this.sitting?.progress() ?? this.bookmark.progress },
      view: reading ? undefined : this.sitting?.view(this.accuracy),
      problems: [keeping ?? [], saving ?? [], reading ?? []].flat(),
      refusals: this.refusals,
    };
  }

  act(action: Action, destination: string): void {
    if (this.sitting?.destination !== destination) {
      this.refusals.push(
        "Your last choice was not saved, because the prompt's data or labels had just changed. Choose again.",
      );
      return;
    }
    try {
      this.sitting.act(action, (label) => this.journal!.add(label));
      this.problems.keeping = undefined;
    } catch (thrown) {
      const message = `That label could not be kept (${messageOf(thrown)}). Free some disk space, and give it again.`;
      this.problems.keeping = error(undefined, message);
    }
    this.timer ??= setTimeout(this.refresh, savingDelay);
  }

  showSkipped(): void {
    this.sitting?.showSkipped();
  }

  dismissRefusals(): void {
    this.refusals = [];
  }

  followRename(prompt: string): void {
    this.bookmark = { ...this.bookmark, prompt };
    this.refresh();
  }

  /** Whether the dataset has every label afterwards. */
  async save(): Promise<boolean> {
    if (this.file === undefined) return true;
    const problem = await this.surroundings.saver.save(this.file, (message) =>
      this.isClosed ? notifyOfRefusal(message) : this.refusals.push(message),
    );
    this.problems.saving = problem && {
      ...problem,
      severity: 'warning',
      message: `${problem.message} Your labels are kept, and will be saved then.`,
    };
    return !problem;
  }

  /** Saves what waits, and reads whatever has changed. */
  readonly refresh = oneAtATime(async () => {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.isClosed) return;
    await this.save();
    try {
      await this.readAgain();
      this.problems.reading = undefined;
    } catch (thrown) {
      this.read = {};
      this.problems.reading = diagnosticsOf(thrown);
    }
    this.surroundings.onChange();
  });

  close(): void {
    this.isClosed = true;
    if (this.file !== undefined) void this.surroundings.saver.finish(this.file);
  }

  private async readAgain(): Promise<void> {
    const { saver, runsOf } = this.surroundings;
    const journal = (this.journal = await saver.journal());
    const input = await newestInputOf(await vscode.workspace.openTextDocument(this.prompt));
    const { file, bookmark } = this;
    const stamp = file && stampOf(statSync(file, { throwIfNoEntry: false }));
    // A label that is saved during the reading is in neither the snapshot nor the journal afterwards.
    const waitingBefore = journal.waiting(file);
    let snapshot = this.sitting?.snapshot;
    if (!snapshot || input.text !== this.read.prompt || stamp !== this.read.stamp) {
      snapshot = await saver.run('readRowsToLabel', {
        input,
        index: bookmark.index,
        skipped: (this.sitting?.progress() ?? bookmark.progress)?.skipped.length,
        triesWriting: input.text !== this.read.prompt,
      });
    }
    const { data } = snapshot.destination;
    const run = lastResults(await runsOf(this.prompt)).find(
      ({ header }) => !isFinalTest(header) && isSameDataset(header, { settings: { data } }),
    );
    const { rows = 0, accuracy } = run?.ending?.headline ?? {};
    this.accuracy = rows >= leastRowsToGoBy ? (accuracy ?? undefined) : undefined;
    const earlier = this.sitting && { ...this.sitting.progress(), upcoming: this.sitting.nextRows() };
    const waiting = [...waitingBefore, ...journal.waiting(data.file)];
    this.sitting = new Sitting(snapshot, waiting, earlier ?? bookmark.progress);
    this.read = { prompt: input.text, stamp };
    if (data.file === file) return;
    if (file !== undefined) void saver.finish(file);
    // Labels may be waiting for this file from before, and it may have changed while it was read.
    this.refresh();
  }
}
