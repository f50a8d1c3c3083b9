import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import type { RunJson } from '../../src/cli/json';
import { repository } from './scratch';

export function startAssay(cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, [path.join(repository, 'dist', 'cli.js'), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
  const ended = once(child, 'close').then(([status]) => ({ status: status as number | null, ...output }));
  return { child, output, ended };
}

/** Runs the built command line. */
export function assay(cwd: string, args: string[], env?: NodeJS.ProcessEnv) {
  return startAssay(cwd, args, env).ended;
}

export async function evalJson(cwd: string, args: string[] = [], env?: NodeJS.ProcessEnv): Promise<RunJson> {
  const { status, stdout, stderr } = await assay(cwd, ['eval', 'p.prompty', '--json', ...args], env);
  if (status !== 0) throw new Error(`Exit status ${String(status)}: ${stderr}`);
  return (JSON.parse(stdout) as { runs: RunJson[] }).runs[0]!;
}
