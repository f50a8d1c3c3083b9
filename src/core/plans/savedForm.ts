import type { Dataset } from '../data/dataset';
import type { Table } from '../data/table';
import { diagnosticsIn, hint, InputError } from '../diagnostics';
import { baseName } from '../format';
import { findName, fold } from '../names';
import type { Override } from '../settings/overrides';
import type { DatasetSettings } from '../settings/datasetSchema';
import { mapOf } from '../settings/tree';
import { scalarText } from '../settings/yamlText';

// How a file is saved belongs to that file. The gold file's settings are used for another only where its contents show
// that they fit.

const formKeys = ['encoding', 'delimiter', 'sheet', 'header', 'columns'] as const;
type FormKey = (typeof formKeys)[number];
export type SavedForm = Pick<DatasetSettings, FormKey>;

const noForm: SavedForm = Object.fromEntries(formKeys.map((key) => [key, undefined]));

const isFormKey = (key: string): key is FormKey => formKeys.some((one) => one === key);

/** Parts the flags that say how a file is saved from the others. A map that names a file describes that one. */
export function splitFormFlags(overrides: Override[]): { form: Override[]; others: Override[] } {
  const all = overrides.flatMap(({ key, value }): Override[] => {
    if (key !== 'data' || value.kind !== 'map' || value.entries.has('file')) return [{ key, value }];
    const entries = [...value.entries];
    const rest = entries.filter(([name]) => !isFormKey(name));
    return [
      ...(rest.length ? [{ key, value: mapOf(rest, value) }] : []),
      ...entries.flatMap(([name, inner]) => (isFormKey(name) ? { key: `data.${name}`, value: inner } : [])),
    ];
  });
  const isForm = ({ key }: Override) => key.startsWith('data.') && isFormKey(key.slice('data.'.length));
  return { form: all.filter(isForm), others: all.filter((one) => !isForm(one)) };
}

/** The values that `flags` gave in `settings`. One that was unset is there, as undefined. */
export function formGivenBy(flags: Override[], settings: DatasetSettings): SavedForm {
  const given = formKeys.filter((name) => flags.some(({ key }) => key === `data.${name}`));
  return Object.fromEntries(given.map((name) => [name, settings[name]]));
}

interface FormQuestion {
  gold: { dataset: Dataset; settings: DatasetSettings };
  /** What the user has said of the other file. */
  given: SavedForm;
  /** The columns that the prompt reads. */
  needed: string[];
  /** Reads the other file, or the gold file, as if it were saved in this way. */
  read: (form: SavedForm, file?: string) => Promise<Table>;
}

/** How to read a file that is not the gold file. If it cannot be read, the error says how to describe it. */
export async function savedFormOf(question: FormQuestion): Promise<SavedForm> {
  const { gold, given, read } = question;
  const { encoding, delimiter, sheet, header, columns } = gold.settings;
  const isHeaderGiven = given.columns !== undefined || given.header !== undefined;
  const layout = { delimiter, sheet, ...(!isHeaderGiven && { header, columns }) };
  // UTF-8 comes first, since bytes that are valid in it are hardly ever meant otherwise.
  const encodings = encoding === undefined || 'encoding' in given ? [{}] : [{}, { encoding }];
  const layouts = Object.values(layout).some((value) => value !== undefined) ? [layout, {}] : [{}];
  const plain = { ...noForm, ...given };
  for (const borrowed of encodings.flatMap((one) =>
    layouts.map((other): SavedForm => ({ ...one, ...other })),
  )) {
    const form = { ...noForm, ...borrowed, ...given };
    const table = await read(form).catch(unreadable);
    if (table && (await fits(table, form, question))) return form;
  }
  await read(plain).catch((thrown: unknown) => {
    const faults = diagnosticsIn(thrown);
    // A fault with no place is about no contents: the file is missing, for example.
    throw faults.some(({ place }) => place) ? new InputError([...faults, formHint(gold.settings)]) : thrown;
  });
  return plain;
}

function unreadable(thrown: unknown): undefined {
  diagnosticsIn(thrown);
}

async function fits(table: Table, form: SavedForm, { gold, given, needed, read }: FormQuestion) {
  const own = gold.dataset.table;
  if (!needed.every((name) => findName(table.columns, name) >= 0)) return false;
  // Almost any bytes can be read in an old encoding, so only letters that the gold file has are a sign.
  if (form.encoding !== given.encoding) {
    const known = lettersIn(own);
    if (![...lettersIn(table)].every((letter) => known.has(letter))) return false;
  }
  if (form.columns === given.columns) return true;
  if (form.header === undefined) return hasRowsLike(table, gold.dataset);
  // The names replace a header, which must be the one that they were written for.
  const topOf = async (file?: string) => {
    const whole = await read({ ...form, header: undefined }, file).catch(unreadable);
    return whole?.records
      .find(({ line }) => line === form.header)
      ?.cells.map(fold)
      .join('\n');
  };
  const top = await topOf();
  return top !== undefined && top === (await topOf(own.file));
}

function lettersIn({ columns, records }: Table): Set<string> {
  const letters = new Set<string>();
  for (const cells of [columns, ...records.map((record) => record.cells)])
    for (const cell of cells) for (const letter of cell.match(/\P{ASCII}/gu) ?? []) letters.add(letter);
  return letters;
}

/**
 * Without a header, only the cells say which column is which. The first row must be no header, the gold columns must
 * hold the gold file's values or one placeholder, and each other column must hold numbers only where that file's does.
 */
function hasRowsLike({ columns, records }: Table, { table: own, gold }: Dataset): boolean {
  if (columns.length !== own.columns.length || gold.length === 0) return false;
  if (records[0]?.cells.some((cell) => findName(columns, cell) >= 0)) return false;
  return columns.every((_, column) => {
    const valuesIn = (some: Table['records']) =>
      new Set(some.map(({ cells }) => fold(cells[column]!)).filter(Boolean));
    const [values, known] = [valuesIn(records), valuesIn(own.records)];
    const areNumbers = (all: Set<string>) => [...all].every((value) => /^[-+\d.,]+$/.test(value));
    if (!gold.includes(column)) return values.size === 0 || areNumbers(values) === areNumbers(known);
    const isPlaceholder = records.length > 1 && new Set(records.map(({ cells }) => cells[column])).size === 1;
    return isPlaceholder || [...values].every((value) => known.has(value));
  });
}

export function formHint(gold: DatasetSettings) {
  const flags = formKeys.flatMap((key) => {
    const value = gold[key];
    const yaml = Array.isArray(value) ? `[${value.map(scalarText).join(', ')}]` : scalarText(String(value));
    return value === undefined ? [] : `--set 'data.${key}=${yaml}'`;
  });
  const example = flags.length
    ? `If it is saved like ${baseName(gold.file)}, add ${flags.join(' ')}.`
    : "Use --set, as in --set 'data.columns=[text]'.";
  return hint(
    undefined,
    `The prompt's settings describe only its own data, so say with flags how this file is saved. ${example}`,
  );
}
