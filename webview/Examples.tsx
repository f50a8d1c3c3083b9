import { baseName } from '../src/core/format';
import type { ShownExample } from '../src/core/runs/run';
import { send } from './host';

/** In the prompt's order, each linked to its line. */
export function Examples({ examples, file }: { examples: ShownExample[]; file: string }) {
  return (
    <ol class="examples scrolls" aria-label="Examples">
      {examples.map(({ id, line, gold, text }) => (
        <li>
          <bdi class="gold">{gold}</bdi>
          <span class="text" dir="auto" title={text}>
            {text}
          </span>
          <button
            class="link"
            title="Select this example in its file"
            onClick={() => send({ kind: 'openExample', id, line })}
          >
            {baseName(file)}:{line}
          </button>
        </li>
      ))}
    </ol>
  );
}
