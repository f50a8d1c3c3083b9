import type { Script } from './mockServer';
import { promptText } from './prompts';

const parityOf = (number: number) => (number % 2 ? 'odd' : 'even');
const csv = (from: number, amount: number) =>
  [
    'text,label',
    ...Array.from({ length: amount }, (_, i) => `Number ${from + i},${parityOf(from + i)}`),
  ].join('\n');

/** A server's model that is right once it has been shown an example. */
export const learnsFromExamples: Script = ({ said, body }) =>
  body.messages.length > 2 ? parityOf(Number(/\d+/.exec(said)![0])) : 'odd';

export function parityProject(url: string, more = '') {
  const settings = `data: { file: data.csv, split: { dev: 0.6, test: 0.4 } }\nmodel: { id: m, url: "${url}" }${more}`;
  return { 'p.prompty': promptText(settings), 'data.csv': csv(0, 120), 'train.csv': csv(500, 12) };
}
