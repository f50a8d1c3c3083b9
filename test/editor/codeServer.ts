import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { chromium, type Page } from 'playwright-core';
import { name, version } from '../../package.json';
import { repository, scratchFolder } from '../support/scratch';

function findProgram(variable: string, ...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  return process.env[variable] ?? onPath.find((file) => existsSync(file));
}

const codeServer = findProgram('ASSAY_TEST_CODE_SERVER', 'code-server');
const browser = findProgram('ASSAY_TEST_BROWSER', 'chromium', 'chromium-browser', 'google-chrome');

/** Whether editor tests can run. In CI they must, so their absence is an error there. */
export function hasCodeServer(): boolean {
  if (codeServer && browser) return true;
  const message = 'The editor tests need code-server and Chromium on PATH. See docs/development.md.';
  if (process.env.ASSAY_TEST_REQUIRE_EDITOR) throw new Error(message);
  console.warn(`Skipped: ${message}`);
  return false;
}

/** Packages the extension, once for a test run, and gives the file. */
export function packagedVsix(): string {
  const file = `${name}-${process.platform}-${process.arch}-${version}.vsix`;
  const copy = path.join(process.env.ASSAY_TEST_SCRATCH ?? scratchFolder(), file);
  if (!existsSync(copy)) {
    execFileSync(process.execPath, [
      path.join(repository, 'scripts', 'package.mjs'),
      `${process.platform}-${process.arch}`,
    ]);
    copyFileSync(path.join(repository, file), copy);
  }
  return copy;
}

/** Runs a module inside the extension host of a new window, and gives what it wrote to `results.json` in `folder`. */
export async function runSuite(editor: Editor, suite: string, folder: string): Promise<unknown> {
  await editor.open(folder, [
    ['extensionDevelopmentPath', editor.remote(repository)],
    ['extensionTestsPath', editor.remote(suite)],
  ]);
  const file = path.join(folder, 'results.json');
  for (const deadline = Date.now() + 300_000; !existsSync(file) && Date.now() < deadline;)
    await setTimeout(250);
  return JSON.parse(readFileSync(file, 'utf8'));
}

export interface Editor {
  page: Page;
  /** The command lines of the server's processes, and of all that they started. */
  processes(): string[];
  /** The address of a path on the server's side. */
  remote(file: string): string;
  open(folder: string, payload?: [string, string][]): Promise<void>;
  configure(settings: Record<string, unknown>): void;
  /** Runs it from the palette. */
  command(title: string): Promise<void>;
  /** Closes every tab, and opens this file from the explorer. */
  showOnly(name: string): Promise<void>;
  close(): Promise<void>;
}

const quietSettings = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  'telemetry.telemetryLevel': 'off',
};

/** A real VS Code, served on loopback and shown in a headless browser. */
export async function startEditor(
  options: { vsix?: string; env?: NodeJS.ProcessEnv; asksForTrust?: boolean } = {},
): Promise<Editor> {
  const home = scratchFolder();
  const folders = [
    '--user-data-dir',
    path.join(home, 'data'),
    '--extensions-dir',
    path.join(home, 'extensions'),
  ];
  const common = ['--config', path.join(home, 'config.yaml'), ...folders];
  // code-server runs on the Node that lies beside it.
  const PATH = [path.dirname(codeServer!), process.env.PATH].join(path.delimiter);
  const env = { ...process.env, ...options.env, PATH, EXTENSIONS_GALLERY: '{}' };
  const configure = (settings: Record<string, unknown>) => {
    mkdirSync(path.join(home, 'data', 'User'), { recursive: true });
    writeFileSync(
      path.join(home, 'data', 'User', 'settings.json'),
      JSON.stringify({ ...quietSettings, ...settings }),
    );
  };
  configure({});
  if (options.vsix) execFileSync(codeServer!, [...common, '--install-extension', options.vsix], { env });

  const quiet = [
    'telemetry',
    'update-check',
    ...(options.asksForTrust ? [] : ['workspace-trust']),
    'getting-started-override',
  ].map((what) => `--disable-${what}`);
  const server = spawn(codeServer!, [...common, '--auth', 'none', '--bind-addr', '127.0.0.1:0', ...quiet], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const host = await new Promise<string>((resolve, reject) => {
    server.stdout.on('data', (chunk: Buffer) => {
      const address = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(chunk.toString())?.[1];
      if (address) resolve(address);
    });
    server.on('exit', () => reject(new Error('code-server ended before it was ready.')));
  });

  const launched = await chromium.launch({
    executablePath: browser,
    args: [
      '--disable-background-networking',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  });
  const page = await launched.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(60_000);
  return {
    page,
    configure,
    processes: () =>
      execFileSync('ps', ['-ww', '-o', 'args=', '-s', String(server.pid)], { encoding: 'utf8' }).split('\n'),
    remote: (file) => `vscode-remote://${host}${file}`,
    async open(folder, payload) {
      const query = new URLSearchParams({ folder, ...(payload && { payload: JSON.stringify(payload) }) });
      await page.goto(`http://${host}/?${query.toString()}`);
    },
    async command(title) {
      await page.locator('.command-center-center').click();
      await page.locator('.quick-input-box input').fill(`>${title}`);
      await page.getByRole('option', { name: title }).first().click();
    },
    async showOnly(this: Editor, name) {
      await this.command('View: Close All Editors');
      await page.getByRole('treeitem', { name }).dblclick();
    },
    async close() {
      await launched.close();
      process.kill(-server.pid!, 'SIGKILL');
      await once(server, 'exit');
    },
  };
}
