import { spawnSync } from 'node:child_process';
import path from 'node:path';

export const root = path.resolve(import.meta.dirname, '..');

// Takes back what .npmrc adds for install scripts, so that tests and the example run in Node as a user has it.
// npm leaves the placeholder in where the user has no options of their own.
const NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(
  /\S*ONNXRUNTIME_NODE_INSTALL\S* |\$\{NODE_OPTIONS\}/g,
  '',
);

/** Runs a program in the repository, and ends this script if it fails. */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, NODE_OPTIONS, ...env },
    // On Windows, npm is a batch file.
    shell: program === 'npm' && process.platform === 'win32',
  });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

export function runNode(...args) {
  run(process.execPath, args);
}
