import type { Diagnostic } from '../diagnostics';
import { draftOf } from './draft';
import { nameFixes } from './nameFixes';
import type { Fix } from './offer';
import { settingFixes } from './settingFixes';
import { templateFixes } from './templateFixes';

/** For a diagnostic of this very text. The likeliest comes first. `soundFixesFor` tries them before they are offered. */
export function fixesFor(diagnostic: Diagnostic, file: string, text: string): Fix[] {
  const draft = draftOf(file, text);
  return [nameFixes, templateFixes, settingFixes].flatMap((fixesOf) => fixesOf(draft, diagnostic));
}
