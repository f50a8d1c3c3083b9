import * as vscode from 'vscode';
import type { RunAddress } from '../../api/storedRuns';
import type { Diagnostic } from '../../core/diagnostics';
import type { RunOutcomes } from '../../core/runs/outcome';
import type { Run } from '../../core/runs/run';
import type { Activity } from '../../core/work';

interface ResultState {
  /** Present while it is being evaluated. */
  activity?: Activity;
  /** The rows that were asked for, if not all. */
  subset?: Run['header']['subset'];
  /** The test part was asked for. */
  isTest?: boolean;
  run?: Run;
  /** An evaluation has one for each dataset so far, the last of them `run`. */
  runs?: Run[];
  /** `runs` are those that finished or failed, and are replaced when there is another. */
  study?: { name: string; size: string; runs: RunOutcomes[] };
  problems: Diagnostic[];
}

/** What a panel can show: an evaluation as it goes on, or a stored one. */
export class Result {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    /** The prompt or the study. */
    readonly file: string,
    readonly store: string,
    public state: ResultState,
    /** A run that the user chose to compare it with. */
    readonly against?: RunAddress,
  ) {}

  update(change: Partial<ResultState>): void {
    this.state = { ...this.state, ...change };
    this.changed.fire();
  }
}
