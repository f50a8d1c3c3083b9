import { stringify } from 'csv-stringify/sync';
import type { Answer } from '../../src/core/models/answer';
import type { Model } from '../../src/core/models/ports';
import { evaluate } from '../../src/core/runner/evaluate';
import type { Run } from '../../src/core/runs/run';
import type { Message } from '../../src/core/template/messages';
import { RunStore } from '../../src/node/store/runStore';
import { planOf, promptText, type Setup } from './prompts';
import { scratchFolder } from './scratch';
import { quietly, servicesIn } from './services';

/** What the scripted model says of a row: each label's probability, or a reply. */
export type Said = number[] | string;

/** A row's text, from which the scripted model reads what to say. */
export const saying = (said: Said, name: string | number): string => `row ${name} => ${JSON.stringify(said)}`;

/** A file with a text for each row, and then these columns. */
export function dataSaying(rows: [Said, ...string[]][], columns = ['label']): string {
  return stringify([['text', ...columns], ...rows.map(([said, ...cells], i) => [saying(said, i), ...cells])]);
}

const saidIn = (messages: Message[]) => JSON.parse(messages.at(-1)!.content.split(' => ')[1]!) as Said;

/** The real services, but for a local model that says what a row's text tells it to. `asked` gets every prompt. */
export function scriptedServices(asked: Message[][] = []) {
  const model: Model = {
    identity: { kind: 'local', name: 'm', revision: 'r', weights: 'int8', device: 'cpu', engine: 1 },
    load: () => Promise.resolve(),
    async *ask({ prompts, answers, leads }) {
      asked.push(...prompts);
      // A label's other answers are the first with a capital.
      const firsts = answers.filter((answer) => answer === answer.toLowerCase());
      const answerTo = (messages: Message[]): Answer => {
        const shares = saidIn(messages) as number[];
        const byAnswer = leads ? shares.map((share) => [share, 1 - share]) : [shares];
        return {
          kind: 'scores',
          logProbabilities: byAnswer.flatMap((own) =>
            answers.map((answer) =>
              firsts.includes(answer) ? Math.log(own[firsts.indexOf(answer)]!) : null,
            ),
          ),
        };
      };
      yield await Promise.resolve(prompts.map((messages, index) => ({ index, answer: answerTo(messages) })));
    },
    async *generate({ prompts }) {
      yield await Promise.resolve(
        prompts.map(({ messages }, index) => ({
          index,
          number: 0,
          reply: { text: saidIn(messages) as string, isCutOff: false },
        })),
      );
    },
  };
  return { ...servicesIn(new RunStore(scratchFolder())), openModel: () => Promise.resolve(model) };
}

/** A finished run of that model. `settings` follow `data: data.csv`, unless they have a `data` of their own. */
export async function scriptedRun(data: string, settings: string, setup: Setup = {}): Promise<Run> {
  const prompt = promptText(/^data:/m.test(settings) ? settings : `data: data.csv\n${settings}`);
  return evaluate(await planOf({ prompt, data, ...setup }), scriptedServices(), quietly);
}

/** The same value, with its numbers to nine places. */
export const rounded = (value: unknown): object =>
  JSON.parse(
    JSON.stringify(value, (_, item: unknown) => (typeof item === 'number' ? Number(item.toFixed(9)) : item)),
  ) as object;
