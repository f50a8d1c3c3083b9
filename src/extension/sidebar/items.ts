import path from 'node:path';
import * as vscode from 'vscode';
import { baseName, count, dateAndTime, ratio } from '../../core/format';
import { describeHeadline, describeModel } from '../../core/results/describe';
import { statusOf } from '../../core/results/run';
import type { ListedRun } from '../runs/runCatalog';

export class PromptItem extends vscode.TreeItem {
  constructor(
    file: string,
    readonly runs: ListedRun[],
    exists: boolean,
  ) {
    const { Expanded, None } = vscode.TreeItemCollapsibleState;
    super(vscode.Uri.file(file), runs.length ? Expanded : None);
    const folder = path.dirname(vscode.workspace.asRelativePath(file));
    // The id changes with the first run, which makes the item open.
    this.id = `${file} ${runs.length > 0}`;
    this.iconPath = vscode.ThemeIcon.File;
    this.description = exists ? (folder === '.' ? '' : folder) : 'moved or deleted';
    if (!exists) return;
    this.contextValue = 'prompt';
    this.command = { title: 'Open Prompt', command: 'vscode.open', arguments: [this.resourceUri] };
  }
}

const unfinishedLooks = {
  running: { label: 'Running', icon: 'loading~spin' },
  cancelled: { label: 'Cancelled', icon: 'circle-slash' },
  failed: { label: 'Failed', icon: 'error' },
  unfinished: { label: 'Unfinished', icon: 'debug-pause' },
};

export class RunItem extends vscode.TreeItem {
  constructor(
    readonly run: ListedRun,
    isRunning: boolean,
  ) {
    const { header, ending } = run;
    const status = isRunning ? 'running' : statusOf(run);
    const look =
      status === 'finished'
        ? { label: describeHeadline(ending!.headline), icon: 'graph' }
        : unfinishedLooks[status];
    super(look.label);
    const data = baseName(header.settings.data.file);
    const isToday = new Date(header.started).toDateString() === new Date().toDateString();
    const when = new Date(header.started).toLocaleString(
      undefined,
      isToday ? { timeStyle: 'short' } : { dateStyle: 'medium' },
    );
    this.id = `${run.store} ${header.id}`;
    this.iconPath = new vscode.ThemeIcon(look.icon);
    this.description = `${when} · ${data} · ${baseName(header.model.name)}`;
    this.tooltip = [
      dateAndTime(header.started),
      describeModel(header.model),
      ending
        ? `${count(ending.headline.rows, 'row')} of ${data}, macro F1 ${ratio(ending.headline.macroF1)}`
        : data,
      `Run ${header.id}`,
    ].join('\n');
    this.contextValue = isRunning ? 'runningRun' : 'run';
    this.command = { title: 'Open Results', command: 'assay.openRun', arguments: [{ run }] };
  }
}

/** The runs that a command from the side bar is about. */
export function runsIn(item: unknown, selected: unknown[] | undefined): ListedRun[] {
  return (selected ?? [item]).filter((one) => one instanceof RunItem).map(({ run }) => run);
}
