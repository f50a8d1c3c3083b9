import * as vscode from 'vscode';
import type { Diagnostic } from '../../core/diagnostics';
import type { Activity } from '../../core/evaluation/ports';
import type { Bookmark } from '../../core/results/page';
import type { Run } from '../../core/results/run';

interface ResultState {
  /** Present while it is being evaluated. */
  activity?: Activity;
  run?: Run;
  /** An evaluation has one for each dataset so far, the last of them `run`. */
  runs?: Run[];
  problems: Diagnostic[];
}

/** What the panel can show: an evaluation as it goes on, or a stored run. */
export class Result {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    readonly promptFile: string,
    readonly store: string,
    public state: ResultState,
    /** A run that the user chose to compare it with. */
    readonly against?: { run: Run; bookmark: Bookmark },
  ) {}

  update(change: Partial<ResultState>): void {
    this.state = { ...this.state, ...change };
    this.changed.fire();
  }
}
