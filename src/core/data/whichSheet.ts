import type { DiagnosticDetail } from '../diagnostics';
import { quote } from '../names';

/** For a file with rows in several sheets, or under several keys. */
export function whichSheet(names: string[]): DiagnosticDetail {
  return {
    code: 'unsettled',
    choices: names.map((value) => ({
      title: `Read the rows in ${quote(value)}`,
      setting: ['data', 'sheet'],
      value,
    })),
  };
}
