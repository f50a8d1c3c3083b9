import { checkFile } from '../core/authoring/check';
import { exportPrompt } from '../core/authoring/exportPrompt';
import { factsOf } from '../core/authoring/facts';
import { findRow } from '../core/authoring/findRow';
import { firstPrompt, surveyOf } from '../core/authoring/firstPrompt';
import { predictBaseline } from '../core/baselines/baseline';
import { planLabelling } from '../core/evaluation/planLabelling';
import { locateRow } from '../core/evaluation/locate';
import type { PromptInput } from '../core/evaluation/plan';
import type { Files } from '../core/evaluation/ports';
import { inspect } from '../core/inspection/inspect';
import { drawSample, type Subject } from '../core/inspection/subject';
import type { DatasetSettings } from '../core/settings/schema';
import { namedFiles } from '../core/study/namedFiles';
import { planStep, planStudy } from '../core/study/planStudy';
import { planCorrection } from './datasets/cellEdit';
import { comparisonOf, goldChangesIn, mistakesIn, planPart, verdictsOf, writeReport } from './runJobs';

/** What the reader's thread can do. */
export const readerJobs = {
  plan: planPart,
  check: checkFile,
  facts: factsOf,
  row: findRow,
  survey: surveyOf,
  firstPrompt,
  export: exportPrompt,
  marks: mistakesIn,
  study: planStudy,
  step: planStep,
  verdicts: verdictsOf,
  comparison: comparisonOf,
  gold: goldChangesIn,
  correction: planCorrection,
  report: writeReport,
  inspect,
  baseline: predictBaseline,
  label: ({ input, file }: { input: PromptInput; file: string }, files: Files) =>
    planLabelling(input, file, files),
  named: (subjects: Subject[], files: Files) => subjects.flatMap((subject) => namedFiles(subject, files)),
  locate: ({ data, id }: { data: DatasetSettings; id: string }, files: Files) => locateRow(data, id, files),
  sample: ({ subject, size }: { subject: Subject; size: number }, files: Files) =>
    drawSample(subject, size, 0, files),
};
