import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { seededOrder } from '../src/core/data/hash';
import type { Options } from './workbench';

export const smolLM2 = (size: string) => `HuggingFaceTB/SmolLM2-${size}-Instruct`;

export const exampleTurns =
  '{% for e in examples %}\nuser:\n{{ e.text }}\nassistant:\n{{ e.expected }}\n{% endfor %}';

export function promptFile(settings: object, system: string, between = ''): string {
  return `---\n${JSON.stringify({ metadata: { assay: settings } })}\n---\nsystem:\n${system}\n${between}\nuser:\n{{ text }}\n`;
}

export function readRows(file: string): Record<string, string>[] {
  return parse(readFileSync(file), { columns: true });
}

export function writeRows({ scratch }: Options, name: string, rows: object[]): string {
  const file = path.join(scratch, name);
  writeFileSync(file, stringify(rows, { header: true }));
  return file;
}

const intents = {
  AddToPlaylist: 'playlist',
  BookRestaurant: 'restaurant',
  GetWeather: 'weather',
  PlayMusic: 'music',
  RateBook: 'rating',
  SearchCreativeWork: 'search',
  SearchScreeningEvent: 'cinema',
};

/** Two rows of each intent are moved to a pool and shown as turns, which leaves 686. `ending` follows the examples. */
export function snips(options: Options, ending = ''): string {
  const all = seededOrder(readRows(path.join(options.data, 'snips', 'intents.csv')), 0, (row) => row.text!);
  const pool = Object.keys(intents).flatMap((intent) =>
    all.filter((row) => row.intent === intent).slice(0, 2),
  );
  const settings = {
    data: {
      file: writeRows(
        options,
        'snips.csv',
        all.filter((row) => !pool.includes(row)),
      ),
      label: 'intent',
    },
    labels: intents,
    examples: writeRows(options, 'snips-pool.csv', pool),
  };
  const system = 'Name the intent of the request. Reply with one word: {{ labels | join(", ") }}.';
  return promptFile(settings, system, exampleTurns + ending);
}

export function sexism({ data }: Options): string {
  const settings = {
    data: { file: path.join(data, 'sexism', 'a2_test.csv'), label: 'label_sexist' },
    labels: { sexist: 'YES', 'not sexist': 'NO' },
  };
  return promptFile(settings, 'Decide whether the post is sexist. Reply with YES or NO only.');
}

/** One prompt that lists all 77 intents, with the answers for all of them or for the first two. */
export function banking(options: Options, rows: number, answers: 77 | 2): string {
  const all = readRows(path.join(options.data, 'banking77', 'test.csv'));
  const names = [...new Set(all.map((row) => row.category!))].sort();
  const words = names.map((name) => name.toLowerCase().replaceAll('_', ' '));
  const chosen = seededOrder(all, 0, (row) => row.text!).slice(0, rows);
  const labelled = chosen.map(({ text, category }) => ({
    text,
    label: answers === 77 ? category : names[0],
  }));
  const pool = seededOrder(
    readRows(path.join(options.data, 'banking77', 'train.csv')),
    0,
    (row) => row.text!,
  );
  const turns = pool
    .slice(0, 8)
    .map((row) => `user:\n${row.text!}\nassistant:\n${words[names.indexOf(row.category!)]!}`);
  const settings = {
    data: writeRows(options, `banking-${answers}.csv`, labelled),
    labels: Object.fromEntries(names.slice(0, answers).map((name, i) => [name, words[i]])),
  };
  return promptFile(
    settings,
    `Name the intent of the message. Reply with one of: ${words.join(', ')}.`,
    turns.join('\n'),
  );
}
