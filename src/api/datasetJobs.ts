import { checkFile } from '../core/authoring/check';
import { exportPrompt } from '../core/authoring/exportPrompt';
import { factsOf } from '../core/authoring/facts';
import { findRow } from '../core/authoring/findRow';
import { firstPrompt, surveyOf } from '../core/authoring/firstPrompt';
import { soundFixesFor } from '../core/authoring/soundFixes';
import type { Files } from '../core/data/files';
import { inspect } from '../core/inspection/inspect';
import { drawSample, type Subject } from '../core/inspection/subject';
import { predictBaseline } from '../core/predictors/baseline/training';
import { namedFiles } from '../core/studies/namedFiles';
import { compareStoredRuns } from './compare';
import { locateMistakes, locateRow, planLabelCorrection, readCurrentGold } from './correctionJobs';
import { draftUnlabelledPrompt, listPromptDatasets, planLabels, readRowsToLabel } from './labelRowJobs';
import { planningJobs } from './planningJobs';
import type { ReportRequest } from './report';
import { readOutcomes, type RunAddress } from './storedRuns';

/** The work that reads whole datasets or runs, and so would block the editor. Requests and results are plain data. */
export const datasetJobs = {
  ...planningJobs,
  predictBaseline,

  checkFile,
  findFixes: soundFixesFor,
  readDraftFacts: factsOf,
  findRow,
  surveyDataset: surveyOf,
  draftFirstPrompt: firstPrompt,
  exportPrompt,

  inspectDatasets: inspect,
  listNamedFiles: (subjects: Subject[], files: Files) =>
    subjects.flatMap((subject) => namedFiles(subject, files)),
  drawSample: ({ subject, size }: { subject: Subject; size: number }, files: Files) =>
    drawSample(subject, size, 0, files),

  readOutcomes,
  readComparison: async (runs: [RunAddress, RunAddress]) => (await compareStoredRuns(runs)).comparison,
  writeReport: async (request: ReportRequest) => (await import('./report')).writeReport(request),

  locateRow,
  locateMistakes,
  readCurrentGold,
  planLabelCorrection,

  draftUnlabelledPrompt,
  listPromptDatasets,
  readRowsToLabel,
  planLabels,
};

type Jobs = typeof datasetJobs;
export type JobName = keyof Jobs;
export type JobRequest<Name extends JobName> = Parameters<Jobs[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<Jobs[Name]>>;
