import type { Row } from '../data/dataset';
import type { Files } from '../data/files';
import { opensAsText } from '../data/table';
import { diagnosticsIn, distinct, hint, isError, type Diagnostic } from '../diagnostics';
import { asksForGold } from '../gold/noGoldYet';
import { openSubject } from '../inspection/subject';
import { planRuns, type PromptInput } from '../plans/plan';
import { hasOwnSettings, ownSettingsPath, parsePrompt } from '../prompt/prompty';
import { entriesOf, find } from '../settings/tree';
import { describePlan, planStudy } from '../studies/planStudy';
import { isStudyFile } from '../studies/studyFile';
import { lengthCheckFor, lengthDiagnostics, type LengthCheck } from './lengths';
import type { TokenCounter } from './tokens';

/** Plain data, so that it can cross from a worker. */
export interface Checked {
  diagnostics: Diagnostic[];
  /** What is left for `checkLengths`. */
  lengths: LengthCheck[];
  /** Of a study with no error. */
  size?: { runs: number; description: string };
  /** Set for a prompt whose data has rows that Label Rows could give gold. */
  hasRowsToLabel?: true;
}

/** The editor's squiggles and `assay check`: all that can be said of a prompt or a study without asking a model. */
export async function checkFile(input: PromptInput, files: Files): Promise<Checked> {
  try {
    if (!isStudyFile(input.file)) return await checkPrompt(input, files);
    const study = await planStudy(input, files);
    return {
      diagnostics: study.warnings,
      lengths: [],
      size: { runs: study.steps.length, description: describePlan(study) },
    };
  } catch (thrown) {
    return { diagnostics: diagnosticsIn(thrown), lengths: [] };
  }
}

async function checkPrompt(input: PromptInput, files: Files): Promise<Checked> {
  const { prompt, diagnostics: syntax } = parsePrompt(input.file, input.text);
  // Choosing a model beside another tool's writes that one setting, which says nothing about data.
  const hasOnlyModel = [...entriesOf(find(prompt.frontMatter, ownSettingsPath)).keys()].join() === 'model';
  if ((!hasOwnSettings(prompt) || hasOnlyModel) && input.overrides.length === 0) {
    // It may be another tool's, or be evaluated through a study, so lacking data is no fault of it.
    const message =
      'Only the syntax is checked, since no data is named. Name it under metadata.assay, or in a study.';
    const advice = syntax.some(isError) ? [] : [hint(prompt.settings.place, message, { code: 'noData' })];
    return { diagnostics: [...syntax, ...prompt.notes, ...advice], lengths: [] };
  }
  const { plans, diagnostics } = await planRuns(input, files);
  const hasRowsToLabel =
    diagnostics.some(asksForGold) ||
    // Too few labelled rows can leave a part or the examples empty, which is an error too.
    (plans.length === 0 && (await hasBlankGold(input, files))) ||
    plans.some(
      ({ header: { counts, settings } }) => counts.withoutGold > 0 && opensAsText(settings.data.file),
    );
  return {
    diagnostics,
    lengths: plans.flatMap((plan) => lengthCheckFor(plan) ?? []),
    ...(hasRowsToLabel && { hasRowsToLabel }),
  };
}

async function hasBlankGold(input: PromptInput, files: Files): Promise<boolean> {
  try {
    const { dataset } = (await openSubject(input, files)).opened;
    const isBlank = ({ cells }: Row) => dataset.gold.every((column) => !cells[column]!.trim());
    return opensAsText(dataset.file) && dataset.rows.some(isBlank);
  } catch (thrown) {
    diagnosticsIn(thrown);
    return false;
  }
}

export async function checkLengths(lengths: LengthCheck[], countTokens: TokenCounter): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  for (const check of lengths)
    diagnostics.push(...lengthDiagnostics(check, await countTokens(check.request)));
  return distinct(diagnostics);
}
