import { readFileSync } from 'node:fs';
import path from 'node:path';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { promptText, reviews } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { repository, scratchFolder } from '../support/scratch';
import { hasCodeServer, runSuite, startEditor } from './codeServer';

const hasDisplay =
  process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
const desktop = hasDisplay ? await downloadAndUnzipVSCode().catch(() => undefined) : undefined;

test.skipIf(!desktop && !hasCodeServer())(
  `the extension-host suite, in ${desktop ? 'VS Code' : 'code-server'}`,
  async () => {
    const folder = scratchFolder({
      'p.prompty': promptText(undefined, undefined, referenceModel('llama')),
      'data.csv': reviews,
      'many.csv': reviews + Array.from({ length: 5000 }, (_, i) => `${`${i} `.repeat(50)},good\n`).join(''),
    });
    const resultsFile = path.join(folder, 'results.json');
    // The suite must lie inside the extension's folder, to be given the extension's own vscode module.
    const suite = path.join(__dirname, 'output', 'hostSuite.js');
    await build({
      entryPoints: [path.join(__dirname, 'hostSuite.ts')],
      outfile: suite,
      bundle: true,
      platform: 'node',
      external: ['vscode'],
    });

    if (desktop) {
      await runTests({
        vscodeExecutablePath: desktop,
        extensionDevelopmentPath: repository,
        extensionTestsPath: suite,
        launchArgs: [folder, '--disable-extensions', `--user-data-dir=${scratchFolder()}`],
      });
    } else {
      const editor = await startEditor();
      try {
        await runSuite(editor, suite, folder);
      } finally {
        await editor.close();
      }
    }

    const results = Object.entries(JSON.parse(readFileSync(resultsFile, 'utf8')) as Record<string, string>);
    expect(results.filter(([, result]) => result !== 'passed')).toEqual([]);
    expect(results.length).toBeGreaterThan(0);
  },
);
