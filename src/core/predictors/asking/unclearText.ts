import { InputError, inputError, type Place } from '../../diagnostics';
import { quote, quoteAll } from '../../names';

export function unclearText(columns: string[], place: Place | undefined): InputError {
  return inputError(
    place,
    `It is unclear which of the columns ${quoteAll(columns)} the baseline should read. Name them with data.text.`,
    {
      code: 'unsettled',
      choices: columns.map((column) => ({
        title: `Read the column ${quote(column)}`,
        setting: ['data', 'text'],
        value: column,
      })),
    },
  );
}
