import { reportText, type ReportFormat } from '../api/report';
import { inputError } from '../core/diagnostics';
import type { Run } from '../core/runs/run';
import type { RowChoice } from '../report/sheet';
import { noteStaleness } from './report';
import { nearestStore } from './runsCommand';
import { exitStatus, printable, printExactly, warn } from './terminal';

export async function reportCommand(
  ids: string[],
  { format, rows }: { format: ReportFormat; rows?: RowChoice },
): Promise<number> {
  if (rows && format !== 'csv')
    throw inputError(undefined, '--rows chooses the rows of a CSV report. Add --format csv.');
  const store = nearestStore();
  const runs = new Map<string, Run>();
  let lastNamed: string[] = [];
  for (const given of ids) {
    lastNamed = await store.runsNamed(given);
    for (const id of lastNamed) runs.set(id, await store.read(id));
  }
  let isAltered = false;
  for (const part of await reportText([...runs.values()], format, rows)) {
    const shown = printable(part);
    isAltered ||= shown !== part;
    printExactly(shown);
  }
  if (isAltered) warn('Control characters were printed as \uFFFD. A file from "eval --rows" keeps them.');
  await noteStaleness(lastNamed.map((id) => runs.get(id)!));
  return exitStatus.done;
}
