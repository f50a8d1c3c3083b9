import { byFrequency, groupBy } from '../../counting';
import { seededOrder } from '../../data/hash';
import { textOf } from '../../data/text';
import type { JudgedRow } from '../../runs/judge';
import { taskOf } from '../../runs/run';
import { spliced } from '../../source';
import { hasOneLabel } from '../../tasks/task';
import { roleIn } from '../../template/messages';
import { plainInstructions, withInstructions, withOwnSettings } from '../edits';
import type { Candidate, Move, Situation } from '../move';

// A second model reads mistakes, and writes what might prevent them, as in GEPA (Agrawal et al. 2025).

const rowsToStudy = 48;
const mistakesShown = 8;
const rowsOfEachSide = 4;
const pairsInCycle = 3;
const longestText = 400;
const longestReply = 1500;

export const written: Move = {
  name: "the writer's instructions and rules",
  timeShare: 0.4,
  async *propose(situation) {
    const { file, writer, cycle } = situation;
    if (!writer) return;
    const judged = await studiedRows(situation);
    const mistakes = judged.filter(({ outcome }) => outcome === 'wrong' || outcome === 'unparsed');
    if (mistakes.length === 0) return;
    const pairs = confusedPairs(hasOneLabel(situation.best.choosing.header) ? mistakes : []).slice(
      0,
      pairsInCycle,
    );
    const shown = showing(situation);
    // All in one batch, since a local writer and the measured model take turns in the engine.
    const replies = await writer(
      [
        askForInstructions(situation, shown, mistakes.slice(0, mistakesShown)),
        ...pairs.map((pair) => askForRule(shown, pair, judged)),
      ],
      cycle,
    );
    const [instructions, ...rules] = replies.map(asTemplateText);

    if (instructions) {
      const { text } = situation.best;
      const old = plainInstructions(file, text);
      const candidate = (edited: string, description: string): Candidate => ({
        text: edited,
        kind: 'instructions',
        description,
      });
      yield [
        candidate(withInstructions(file, text, instructions), "Add the writer's instructions"),
        ...(old
          ? [candidate(spliced(text, { ...old, text: instructions }), "Use the writer's instructions")]
          : []),
      ];
    }
    for (const rule of rules) {
      if (!rule) continue;
      const text = withInstructions(file, situation.best.text, rule);
      yield [{ text, kind: 'rules', description: "Add the writer's rules for labels that were confused" }];
    }
  },
};

/** Training rows, so that a rule is not judged on the rows it was written for. With none, the choosing rows must do. */
async function studiedRows({ file, best, cycle, ask }: Situation): Promise<JudgedRow[]> {
  const rows = seededOrder(best.training, cycle, ({ id }) => id).slice(0, rowsToStudy);
  // A readout gets its own training rows right.
  const text = best.settings.learn ? withOwnSettings(file, best.text, { learn: undefined }) : best.text;
  const judged = rows.length ? await ask(text, rows) : undefined;
  return judged?.some(({ outcome }) => outcome !== 'right') ? judged : best.judged;
}

function confusedPairs(mistakes: JudgedRow[]): [string, string][] {
  const pairs = mistakes.flatMap(({ gold, predicted }) =>
    predicted === null ? [] : JSON.stringify([gold, predicted].sort()),
  );
  return byFrequency(pairs).map((pair) => JSON.parse(pair) as [string, string]);
}

interface Showing {
  /** What the model must do. */
  job: string;
  answerOf: (label: string) => string;
  textIn: (row: JudgedRow) => string;
}

function showing({ best: { choosing } }: Situation): Showing {
  const { header } = choosing;
  const answers = header.labels.map((label) => label.answers[0]!).join(', ');
  const amount = hasOneLabel(header) ? 'one' : 'any number';
  return {
    job: answers
      ? `give each text ${amount} of these answers: ${answers}`
      : 'extract an answer from each text',
    answerOf: (value) => (taskOf(header).isGold(value) ? taskOf(header).expected(value) : value),
    textIn: ({ row }) => textOf(row, choosing.prompt.textColumns).replace(/\s+/g, ' ').slice(0, longestText),
  };
}

function askForInstructions({ file, best }: Situation, shown: Showing, mistakes: JudgedRow[]): string {
  const { job, answerOf, textIn } = shown;
  const current = plainInstructions(file, best.text)?.text;
  return [
    `A model must ${job}.`,
    ...(current ? [`Its instructions are: ${current}`] : []),
    '',
    'It made these mistakes:',
    ...mistakes.map(
      (row) =>
        `- ${textIn(row)} (Right answer: ${answerOf(row.gold)}. It gave: ${row.predicted === null ? 'none of the answers' : answerOf(row.predicted)}.)`,
    ),
    '',
    'Write better instructions for it, in at most five sentences. Say what each answer means, and do not quote the texts. Reply with the instructions only.',
  ].join('\n');
}

function askForRule({ answerOf, textIn }: Showing, pair: [string, string], judged: JudgedRow[]): string {
  const byGold = groupBy(judged, ({ gold }) => gold);
  const sides = pair.flatMap((label) => [
    `Texts whose right answer is "${answerOf(label)}":`,
    ...(byGold.get(label) ?? [])
      .toSorted((a, b) => Number(a.outcome === 'right') - Number(b.outcome === 'right'))
      .slice(0, rowsOfEachSide)
      .map((row) => `- ${textIn(row)}`),
    '',
  ]);
  const [first, second] = pair.map(answerOf) as [string, string];
  return [
    ...sides,
    `A model confuses the two. Write one general rule that tells them apart, in the form: Answer "${first}" if …, and "${second}" if …. Reply with the rule only.`,
  ].join('\n');
}

/** One line of plain text. A reply can repeat a row's text, which must never become a tag or a role line. */
export function asTemplateText({ text, isCutOff }: { text: string; isCutOff: boolean }): string | undefined {
  const line = text
    .replace(/```\w*|[{}]/g, ' ')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const isWhole = !isCutOff && line.length <= longestReply;
  const whole = isWhole ? line : /^.*[.!?](?= |$)/.exec(line.slice(0, longestReply))?.[0];
  return whole && !roleIn(whole.replace(/:.*/, ':')) ? whole : undefined;
}
