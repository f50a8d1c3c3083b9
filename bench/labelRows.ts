import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { max, median, quantile } from 'd3-array';
import { count } from '../src/core/format';
import { startEditor } from '../test/editor/codeServer';
import { repository } from '../test/support/scratch';
import { against, timed, type Options } from './workbench';

const rows = 100_000;
const presses = 300;
/** Faster than anyone reads, so that the file is being saved all the while. */
const pause = 100;

const prompt = `---
model: HuggingFaceTB/SmolLM2-360M-Instruct
metadata:
  assay:
    data: { file: rows.csv, split: { dev: 0.4, test: 0.4 } }
    labels: [early, late]
---
user:
{{ text }}
`;

// From the key's own time, which includes any wait for the page's thread, to the frame after the row has changed.
const stopwatch = `window.times = [];
addEventListener('keydown', ({ timeStamp }) => {
  const shown = () => document.querySelector('dd')?.textContent;
  const before = shown();
  const check = () => requestAnimationFrame(() => setTimeout(() =>
    shown() && shown() !== before ? times.push(performance.now() - timeStamp) : check()));
  check();
}, true);`;

/** In a real editor: from a key to the next row's being painted, while the labels are saved to a large file. */
export async function labelRows({ scratch }: Pick<Options, 'scratch'>): Promise<void> {
  const folder = mkdtempSync(path.join(scratch, 'label-rows-'));
  const file = path.join(folder, 'rows.csv');
  const lineOf = (i: number) =>
    `${i},"Order ${i} came on day ${i % 31}, and the box was in the state that one expects of it"\n`;
  writeFileSync(file, `id,text\n${Array.from({ length: rows }, (_, i) => lineOf(i)).join('')}`);
  writeFileSync(path.join(folder, 'p.prompty'), prompt);
  const editor = await startEditor();
  try {
    const { page } = editor;
    const panel = page.frameLocator('iframe.webview:visible').frameLocator('#active-frame');
    await editor.open(folder, [['extensionDevelopmentPath', editor.remote(repository)]]);
    await page.getByRole('treeitem', { name: 'p.prompty' }).dblclick();
    await page.locator('.codelens-decoration a:visible', { hasText: 'Label Rows' }).click();
    const opening = await timed(() => panel.locator('dd').waitFor());
    const frame = (await (await panel.locator('dd').elementHandle()).ownerFrame())!;
    await frame.evaluate(stopwatch);
    await panel.locator('dd').click();
    for (let i = 0; i < presses; i++) {
      await page.keyboard.press(i % 2 ? '1' : '2');
      await setTimeout(pause);
    }
    const saving = await timed(() => panel.getByText('Saved in the column').waitFor());
    const times = await frame.evaluate<number[]>('times');
    const saved = readFileSync(file, 'utf8').match(/,(early|late)$/gm)?.length ?? 0;
    if (saved !== presses) throw new Error(`${presses} keys were pressed, and the file has ${saved} labels.`);
    const figures = [median(times)!, quantile(times, 0.95)!, max(times)!];
    console.log(`The first of ${count(rows, 'row')}: ${opening.seconds.toFixed(1)} s`);
    console.log(
      `The next row, median, 95th percentile and worst of ${times.length}: ${figures.map((time) => time.toFixed(0)).join(', ')} ms ${against(figures[1]! < 100, '100 ms')}`,
    );
    console.log(
      `From the last key until the page says that the file has every label: ${saving.seconds.toFixed(1)} s`,
    );
  } finally {
    await editor.close();
  }
}
