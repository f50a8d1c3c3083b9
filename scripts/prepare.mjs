// npm runs this before it packs the command line, from a checkout or from a git address. The package holds ONNX Runtime,
// since that library's install script fails wherever its CUDA download cannot be reached. It depends only on llama.cpp's
// builds, which have no script.
import './build.mjs';
import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { root } from './run.mjs';
import { copyRuntime, targets } from './runtime.mjs';

copyRuntime(path.join(root, 'dist'), targets);

// A global install from a git address leaves out dependencies. Such a package is for this machine alone, so it takes its builds along.
const isFromGit = path.basename(root).startsWith('git-clone');
const builds = path.join('node_modules', '@node-llama-cpp');
if (isFromGit && existsSync(path.join(root, builds)))
  cpSync(path.join(root, builds), path.join(root, 'dist', builds), { recursive: true });

// For "npm install --global git+…", npm first links its temporary clone into place, and then unpacks the clone through
// that link onto itself. An empty folder there lets it finish.
if (process.env.npm_config_global === 'true' && isFromGit) {
  const installed = path.join(
    execSync('npm root --global', { encoding: 'utf8' }).trim(),
    process.env.npm_package_name,
  );
  if (existsSync(installed) && realpathSync(installed) === realpathSync(root)) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
