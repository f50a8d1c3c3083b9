import { mkdtempSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { max, median, quantile } from 'd3-array';
import { runSuite, startEditor } from '../test/editor/codeServer';
import type { TypingTimes } from './typingSuite';
import { against, type Options } from './workbench';

const windows = 3;
const body = `system:
Give the sentiment: {{ labels | join(", ") }}.
{% for example in examples %}
user:
{{ example.Tweet }}
assistant:
{{ example.expected }}
{% endfor %}
user:
{{ Tweet }}`;

/** In a real editor: activation, and from an edit to its diagnostics, with the tweets cleaned, split and feeding examples. */
export async function typing({ data, scratch }: Options): Promise<void> {
  const file = JSON.stringify(path.join(data, 'tweets', 'fifa_world_cup_2022_tweets.csv'));
  // No row has the last label, so there is always a warning to wait for.
  const text = `---
model: HuggingFaceTB/SmolLM2-360M-Instruct
metadata:
  assay:
    data: { file: ${file}, label: Sentiment, clean: [urls, mentions], split: { test: 0.9 } }
    labels: [positive, neutral, negative, mixed]
    examples: { count: 6, seed: 0 }
---
${body}
`;
  const all: TypingTimes[] = [];
  for (let i = 0; i < windows; i++) {
    const folder = mkdtempSync(path.join(scratch, 'typing-'));
    writeFileSync(path.join(folder, 'p.txt'), text);
    const editor = await startEditor();
    all.push(
      (await runSuite(editor, path.join(__dirname, 'typingSuite.js'), folder).finally(() =>
        editor.close(),
      )) as TypingTimes,
    );
  }
  const list = (times: number[]) => `${times.map((time) => time.toFixed(0)).join(', ')} ms`;
  const activations = all.map(({ activation }) => activation);
  console.log(`Activation: ${list(activations)} ${against(median(activations)! < 100, '100 ms')}`);
  console.log(`From opening the prompt to its first diagnostics: ${list(all.map(({ first }) => first))}`);
  for (const name of Object.keys(all[0]!.keystrokes)) {
    const times = all.flatMap(({ keystrokes }) => keystrokes[name]!);
    const most = quantile(times, 0.95)!;
    console.log(
      `A keystroke in ${name}, median, 95th percentile and worst: ${list([median(times)!, most, max(times)!])} ${against(most < 100, '100 ms')}`,
    );
  }
}
