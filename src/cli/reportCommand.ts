import { reportText, type ReportChoices } from '../api/report';
import { inputError } from '../core/diagnostics';
import type { Run } from '../core/runs/run';
import { noteStaleness } from './report';
import { nearestStore } from './runsCommand';
import { exitStatus, printable, printExactly, warn } from './terminal';

export async function reportCommand(ids: string[], choices: ReportChoices): Promise<number> {
  const { format, rows, by, methods } = choices;
  if ((by ?? methods) && format === 'csv')
    throw inputError(
      undefined,
      `A CSV report has only rows. For ${by ? '--by' : '--methods'}, choose another --format.`,
    );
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
  for (const part of await reportText([...runs.values()], choices)) {
    const shown = printable(part);
    isAltered ||= shown !== part;
    printExactly(shown);
  }
  if (isAltered) warn('Control characters were printed as \uFFFD. A file from "eval --rows" keeps them.');
  await noteStaleness(lastNamed.map((id) => runs.get(id)!));
  return exitStatus.done;
}
