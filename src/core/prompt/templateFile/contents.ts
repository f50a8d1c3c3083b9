import type { Diagnostic, Place } from '../../diagnostics';
import type { Source } from '../../source';
import type { PlacedPassage, Syntax } from './passages';

/** What an application's file holds, in whichever form. */
export interface Contents {
  /** The file that the passages are in. */
  source: Source;
  passages: PlacedPassage[];
  /** Where the file itself says what its syntax is. */
  stated?: { syntax: Syntax; place?: Place };
  /** The values that the file gives some of its variables. */
  defaults?: Map<string, unknown>;
  warnings: Diagnostic[];
}
