import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { bundle, timed } from './workbench';

// On Linux, a child's maxRSS starts at its parent's size, so the kernel's own figure for the process comes first.
const reportingPeakTo = (file: string) => `
const fs = require('node:fs');
if (require('node:worker_threads').isMainThread) process.on('exit', () => {
  const status = fs.existsSync('/proc/self/status') ? fs.readFileSync('/proc/self/status', 'utf8') : '';
  const kilobytes = /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS;
  fs.writeFileSync(${JSON.stringify(file)}, String(1024 * kilobytes));
});`;

/** Runs `assay` in a folder, from start to exit, and throws unless it ends with `status`. `peak` is in bytes. */
export async function measureCommand(folder: string, words: string[], status = 0) {
  const [script, report] = [path.join(folder, 'peak.cjs'), path.join(folder, 'peak')];
  writeFileSync(script, reportingPeakTo(report));
  const { result, seconds } = await timed(async () => {
    const child = spawn(process.execPath, ['-r', script, bundle('cli.js'), ...words], { cwd: folder });
    const [stdout, stderr] = await Promise.all([
      readAll(child.stdout),
      readAll(child.stderr),
      once(child, 'close'),
    ]);
    if (child.exitCode !== status) throw new Error(`assay ${words.join(' ')}: ${stderr}`);
    return { stdout, stderr };
  });
  return { ...result, seconds, peak: Number(readFileSync(report, 'utf8')) };
}
