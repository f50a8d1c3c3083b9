import path from 'node:path';
import * as vscode from 'vscode';
import { baseName, count, dateAndTime, ratio } from '../../core/format';
import { describeModel } from '../../core/predictors/kinds/predictorFor';
import { describeFlags, describeHeadline, describeVaried } from '../../core/runs/describe';
import { describeDataset, describePartOfFile } from '../../core/runs/listing';
import { isFinalTest, statusOf } from '../../core/runs/run';
import { describeStaleness, type Staleness } from '../../core/runs/staleness';
import { isStudyFile } from '../../core/studies/studyFile';
import type { ListedRun } from '../runs/runCatalog';
import { describeStudyRuns, type StudyRuns } from '../runs/studyRuns';

/** A prompt or a study. */
export class FileItem extends vscode.TreeItem {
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
    this.contextValue = isStudyFile(file) ? 'study' : 'prompt';
    this.command = { title: 'Open', command: 'vscode.open', arguments: [this.resourceUri] };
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
    stale?: Staleness,
  ) {
    const { header, ending } = run;
    const status = isRunning ? 'running' : statusOf(run);
    const look =
      status === 'finished'
        ? {
            label:
              (isFinalTest(header) ? 'Test: ' : header.subset === 'sample' ? 'Sample: ' : '') +
              describeHeadline(run, ''),
            icon: header.subset === 'mistakes' ? 'debug-rerun' : 'graph',
          }
        : unfinishedLooks[status];
    super(look.label);
    const data = describeDataset(header);
    const { study } = header;
    const parts = study
      ? [study.prompt, describeVaried(study), baseName(header.model.name), data]
      : [
          stale && 'stale',
          status !== 'finished' && header.subset,
          describeFlags(header),
          // The side bar is narrow, so what tells one evaluation's runs apart comes first.
          ...(header.listing?.differsIn
            ? [describePartOfFile(header), whenOf(header.started), baseName(header.settings.data.file)]
            : header.listing
              ? [data, whenOf(header.started)]
              : [whenOf(header.started), data]),
          baseName(header.model.name),
        ];
    this.id = `${run.store} ${header.id}`;
    this.iconPath = new vscode.ThemeIcon(look.icon);
    this.description = parts.filter(Boolean).join(' · ');
    this.tooltip = [
      dateAndTime(header.started),
      describeModel(header.model),
      ending
        ? `${count(ending.headline.rows, 'row')} of ${data}${ending.headline.macroF1 === null ? '' : `, macro F1 ${ratio(ending.headline.macroF1)}`}`
        : data,
      `Run ${header.id}`,
      ...(stale ? [`Stale: ${describeStaleness(stale)}.`] : []),
    ].join('\n');
    this.contextValue = isRunning ? 'runningRun' : study ? 'studyRun' : 'run';
    this.command = { title: 'Open Results', command: 'assay.openRun', arguments: [{ run }] };
  }
}

export class StudyRunsItem extends vscode.TreeItem {
  constructor(
    readonly study: StudyRuns,
    isRunning: boolean,
  ) {
    super(describeStudyRuns(study), vscode.TreeItemCollapsibleState.Collapsed);
    this.id = `${study.bookmark.store} ${study.mark.id}`;
    this.iconPath = new vscode.ThemeIcon(isRunning ? 'loading~spin' : 'list-ordered');
    this.description = whenOf(study.started);
    this.contextValue = isRunning ? 'runningRun' : 'studyRuns';
    this.command = { title: 'Open Results', command: 'assay.openStudy', arguments: [study.bookmark] };
  }
}

function whenOf(started: string): string {
  const isToday = new Date(started).toDateString() === new Date().toDateString();
  return new Date(started).toLocaleString(
    undefined,
    isToday ? { timeStyle: 'short' } : { dateStyle: 'medium' },
  );
}

/** The runs that a command from the side bar is about. */
export function runsIn(item: unknown, selected: unknown[] | undefined): ListedRun[] {
  return [
    ...new Set(
      (selected ?? [item]).flatMap((one) =>
        one instanceof RunItem ? one.run : one instanceof StudyRunsItem ? one.study.runs : [],
      ),
    ),
  ];
}
