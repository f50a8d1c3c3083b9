import './build.mjs';
import path from 'node:path';
import { root, runNode } from './run.mjs';

const prompt = path.join('examples', 'tickets', 'few-shot.prompty');
runNode(path.join('dist', 'cli.js'), 'eval', prompt);

console.log(`
To see this run in VS Code, with every mistake linked to its row:

  code --extensionDevelopmentPath="${root}" "${path.join(root, 'examples')}" "${path.join(root, prompt)}"

Then click the result above the prompt's first line. Pressing F5 in this folder opens the same window,
and "npm run package" makes a VSIX to install.`);
