import { inputError, wholeLine, type DiagnosticDetail, type InputError } from '../diagnostics';
import { quote, suggest } from '../names';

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

export function unknownSheet(file: string, noun: 'sheet' | 'key', name: string, known: string[]): InputError {
  const { advice, meant } = suggest(name, known, `${noun}s`);
  const message = `There is no ${noun} ${quote(name)}, which data.sheet names. ${advice}`;
  return inputError(wholeLine(file, 1), message, { code: 'unknownName', meant, setting: 'data.sheet' });
}
