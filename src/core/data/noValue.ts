import { fold } from '../names';

// As R, pandas, spreadsheets, databases and people write "no value". "None" is a label in many tasks.
const noValue = [
  /^(?:n\/?a|n\.a\.|<na>|nan|nat|null|undefined|\\n|[-–—]+|\?+|\.)$/,
  // A spreadsheet writes its errors, and a pivot table its blanks, in the user's language.
  /^#(?:nv|\p{L}\/\p{L}|[¡¿]?\p{L}+(?:\/0)?[!?])$/u,
  /^\((?:blanks?|empty|null|missing|leer|vide|vuoto|leeg|en blanco|em branco)\)$/,
];

export const meansNoValue = (value: string): boolean => noValue.some((mark) => mark.test(fold(value)));
