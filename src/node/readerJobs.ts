import { checkFile } from '../core/authoring/check';
import { exportPrompt } from '../core/authoring/exportPrompt';
import { factsOf } from '../core/authoring/facts';
import { findRow } from '../core/authoring/findRow';
import { firstPrompt, surveyOf } from '../core/authoring/firstPrompt';
import { soundFixesFor } from '../core/authoring/soundFixes';
import { predictBaseline } from '../core/baselines/baseline';
import { planLabelling } from '../core/evaluation/planLabelling';
import type { PromptInput } from '../core/evaluation/plan';
import type { Files } from '../core/evaluation/ports';
import { inspect } from '../core/inspection/inspect';
import { drawSample, type Subject } from '../core/inspection/subject';
import { namedFiles } from '../core/study/namedFiles';
import { planStep, planStudy } from '../core/study/planStudy';
import { correctionIn, goldIn, locate, mistakesIn } from './datasetJobs';
import { comparisonOf, planPart, verdictsOf, writeReport } from './runJobs';

/** What the reader's thread can do. */
export const readerJobs = {
  plan: planPart,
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
  verdicts: verdictsOf,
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
