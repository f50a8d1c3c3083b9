import path from 'node:path';
import { withUnicodeEscapes } from '../core/controlCharacters';
import { namedColumns } from '../core/data/dataset';
import { hasLines } from '../core/data/table';
import { InputError, inputError } from '../core/diagnostics';
import { count } from '../core/format';
import { describeFaults, isRare } from '../core/inspection/describe';
import { inspect, type Inspection } from '../core/inspection/inspect';
import { drawSample, openSubject, type Subject } from '../core/inspection/subject';
import { isPromptFile } from '../core/prompt/prompty';
import { parseOverride } from '../core/settings/overrides';
import { namedFiles } from '../core/studies/namedFiles';
import { diskFiles } from '../node/files';
import { jsonRowWriter } from '../node/outputs/jsonLinesFormat';
import { checkTableOutput, noteOnChangedCells, writeTable } from '../node/outputs/writeTable';
import { dataReport } from './dataReport';
import { promptInput, wholeNumberFlag } from './promptInput';
import { exitStatus, print, printJson, showPath, warn } from './terminal';

interface DataFlags {
  set?: string[];
  json?: boolean;
  jsonl?: boolean;
  sample?: string;
  seed: string;
  out?: string;
  force?: boolean;
}

export async function dataCommand(file: string, flags: DataFlags): Promise<number> {
  const subject: Subject = isPromptFile(file)
    ? promptInput(file, flags)
    : { file: path.resolve(file), overrides: (flags.set ?? []).map(parseOverride) };
  if ((flags.sample ?? flags.out) !== undefined) await writeSample(subject, flags);
  else if (flags.jsonl) await printRows(subject);
  else {
    const inspections = await inspect(subject, diskFiles(process.cwd()));
    if (flags.json) printJson({ datasets: inspections.map(inspectionJson) });
    else print(inspections.map(dataReport).join('\n\n\n'));
    // A bare file has no settings yet that its faults could go against.
    const faults = isPromptFile(file) ? inspections.flatMap((one) => one.faults) : [];
    if (faults.length) throw new InputError(faults);
  }
  return exitStatus.done;
}

async function writeSample(subject: Subject, { sample, seed, out, force }: DataFlags): Promise<void> {
  if (sample === undefined || out === undefined)
    throw inputError(undefined, 'A sample needs a size and a file, as in --sample 250 --out sample.csv.');
  const size = wholeNumberFlag('--sample', sample, 1);
  const files = diskFiles(process.cwd());
  const output = { file: out, force, inputs: namedFiles(subject, files) };
  await checkTableOutput(output);
  const sheet = await drawSample(subject, size, wholeNumberFlag('--seed', seed, 0), files);
  await writeTable(output, sheet);
  warn(
    `Wrote ${count(size, 'row')} of ${showPath(sheet.source)} to ${out}. ${noteOnChangedCells(out, sheet) ?? ''}`.trim(),
  );
}

async function printRows(subject: Subject): Promise<void> {
  const { table, rows } = (await openSubject(subject, diskFiles(process.cwd()))).opened.dataset;
  const named = [...table.columns.keys()].filter((column) => table.columns[column]);
  const jsonColumns = [...named.keys()].filter((i) => table.jsonColumns.includes(named[i]!));
  const valuesOf = jsonRowWriter({ columns: namedColumns(table), jsonColumns });
  for (const { index, line } of rows) {
    const values = valuesOf(named.map((column) => table.records[index]!.cells[column]!));
    print(withUnicodeEscapes(`{"line":${hasLines(table.file) ? line : 'null'},"values":${values}}`));
  }
}

// These fields are public. One that was released keeps its name and meaning.
function inspectionJson(inspection: Inspection) {
  const { settings, reading, columns, counts, labels, unlabelled, repeats, agreement } = inspection;
  const { planned, ...others } = counts;
  const named = (role: string) => columns.filter((column) => column.role === role).map(({ name }) => name);
  return {
    data: showPath(settings.file),
    reading,
    ...others,
    wrongGold: unlabelled.wrongGold.total,
    rows: planned,
    columns: columns.map(({ name, blank, distinct }) => ({ name, blank, distinct })),
    gold: named('gold'),
    text: named('text'),
    labels: Object.fromEntries(labels.map(({ name, rows }) => [name, rows.total])),
    rareLabels: labels.filter(isRare).map(({ name }) => name),
    repeats: { texts: repeats.commonest.total, rows: repeats.rows, conflicting: repeats.conflicts.total },
    agreement,
    warnings: describeFaults(inspection),
  };
}

export type InspectionJson = ReturnType<typeof inspectionJson>;
