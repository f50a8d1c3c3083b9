import { readFileSync } from 'node:fs';
import path from 'node:path';
import { repository, scratchFolder } from './scratch';

const tickets = (name: string) => readFileSync(path.join(repository, 'examples', 'tickets', name), 'utf8');

const prompt = `---
name: Tickets
model: { baseline: tfidf }
metadata:
  assay:
    data: { file: tickets.csv, label: team }
    labels: { billing: payment, technical: bug, account: login, shipping: delivery, feedback: suggestion }
    positive: billing
    examples: { from: train.csv, perLabel: 1 }
---
system:
Reply with one of {{ labels | join(", ") }}.
{% for example in examples %}
user:
{{ example.text }}
assistant:
{{ example.expected }}
{% endfor %}
user:
{{ text }}
`;

/** Files that use only what the first release's docs show. */
export function releasedProject(): string {
  return scratchFolder({
    'tickets.csv': tickets('tickets.csv'),
    'train.csv': tickets('train.csv'),
    'p.prompty': prompt,
    's.assay.yaml': 'prompts: [p.prompty]\nvary: { model: [{ baseline: tfidf }, { baseline: majority }] }\n',
  });
}

const changesEachTime = new Set(['id', 'started', 'run', 'study', 'rowsPerSecond', 'reading']);

/** What a script sees of each command, without ids and times. `run` gives a command's standard output. */
export async function outputsOf(folder: string, run: (args: string[]) => Promise<string>) {
  const json = async (command: string) => JSON.parse(await run([...command.split(' '), '--json'])) as unknown;
  const idOf = (output: unknown) => (output as { runs: { id: string }[] }).runs[0]!.id;
  const first = await json('eval p.prompty --set model.baseline=majority');
  const second = await json('eval p.prompty --min accuracy=0.2 --rows rows.jsonl');
  const outputs = {
    first,
    second,
    rows: readFileSync(path.join(folder, 'rows.jsonl'), 'utf8')
      .split('\n', 5)
      .map((line) => JSON.parse(line) as unknown),
    compare: { ...((await json(`compare ${idOf(first)} ${idOf(second)}`)) as object), runs: undefined },
    list: await json('runs'),
    limited: await json('eval p.prompty --limit 20'),
    study: await json('eval s.assay.yaml'),
    data: await json('data p.prompty'),
    render: await json('render p.prompty --row 2 --model some/model'),
  };
  return JSON.parse(
    JSON.stringify(outputs, (key, value: unknown) => {
      const isIds = key === 'runs' && Array.isArray(value) && typeof value[0] === 'string';
      if (isIds || (changesEachTime.has(key) && (typeof value !== 'object' || key === 'reading')))
        return undefined;
      return typeof value === 'number' ? Number(value.toPrecision(10)) : value;
    }),
  ) as Record<keyof typeof outputs, unknown>;
}
