import './build.mjs';
import path from 'node:path';
import { root, runNode } from './run.mjs';

const prompt = path.join('examples', 'tickets', 'to-improve.prompty');
const evaluate = (...flags) => runNode(path.join('dist', 'cli.js'), 'eval', prompt, ...flags);

console.log('\n1. A plain prompt routes support tickets to five teams.\n');
evaluate();
console.log(
  '\n\n2. The same prompt, after learning from 30 other tickets. Assay compares it with the first run.\n',
);
evaluate('--set', 'learn=true');

console.log(`
To see these runs in VS Code, with every mistake linked to its row:

  code --extensionDevelopmentPath="${root}" "${path.join(root, 'examples')}" "${path.join(root, prompt)}"

Pressing F5 in this folder opens the same window, and "npm run package" makes a VSIX to install.
docs/tutorial.md goes on from here.`);
