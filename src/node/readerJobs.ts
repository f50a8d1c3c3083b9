import { checkFile } from '../core/authoring/check';
import { exportPrompt } from '../core/authoring/exportPrompt';
import { factsOf } from '../core/authoring/facts';
import { findRow } from '../core/authoring/findRow';
import { firstPrompt, surveyOf } from '../core/authoring/firstPrompt';
import { soundFixesFor } from '../core/authoring/soundFixes';
import type { Files } from '../core/data/files';
import { inspect } from '../core/inspection/inspect';
import { drawSample, type Subject } from '../core/inspection/subject';
import { planLabelling } from '../core/labelling/planLabelling';
import type { PromptInput } from '../core/plans/plan';
import { predictBaseline } from '../core/predictors/baseline/training';
import { namedFiles } from '../core/studies/namedFiles';
import { planStep, planStudy } from '../core/studies/planStudy';
import { correctionIn, goldIn, locate, mistakesIn } from './datasetJobs';
import { comparisonOf, planEvaluation, readOutcomes, writeReport } from './runJobs';

/** What the reader's thread can do. */
export const readerJobs = {
  plan: planEvaluation,
  check: checkFile,
  fixes: soundFixesFor,
  facts: factsOf,
  row: findRow,
  survey: surveyOf,
  firstPrompt,
  export: exportPrompt,
  marks: mistakesIn,
  study: planStudy,
  step: planStep,
  outcomes: readOutcomes,
  comparison: comparisonOf,
  gold: goldIn,
  correction: correctionIn,
  report: writeReport,
  inspect,
  baseline: predictBaseline,
  label: ({ input, file }: { input: PromptInput; file: string }, files: Files) =>
    planLabelling(input, file, files),
  named: (subjects: Subject[], files: Files) => subjects.flatMap((subject) => namedFiles(subject, files)),
  locate,
  sample: ({ subject, size }: { subject: Subject; size: number }, files: Files) =>
    drawSample(subject, size, 0, files),
};
