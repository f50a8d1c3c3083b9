import type { Run } from '../../src/core/runs/run';
import { counted } from './counted';
import { promptText } from './prompts';

export const csvOf = (header: string, rows: readonly (readonly unknown[])[]): string =>
  [
    header,
    ...rows.map((cells) =>
      cells
        .map((cell) => `"${(typeof cell === 'string' ? cell : JSON.stringify(cell)).replaceAll('"', '""')}"`)
        .join(),
    ),
  ].join('\n') + '\n';

/** The stored run of the whole path, with the column "guess" for predictions. */
export async function guessedRun(data: string, settings: string): Promise<Run> {
  const prompt = promptText(`${settings}\nmodel: { column: guess }`);
  return (await (await counted({ files: { 'p.prompty': prompt, 'data.csv': data } })).evaluate()).run;
}
