import { inGroups } from '../counting';
import { fitsThresholds } from '../models/answer';
import {
  aboutModel,
  checkpointOf,
  describeModel,
  openPredictor,
  predictorOf,
} from '../predictors/kinds/predictorFor';
import type { AskOptions } from '../predictors/predictor';
import { messagesFor, turnsFor } from '../prompt/boundPrompt';
import type { Services } from '../runner/services';
import { answerDetailsOf } from '../runs/answerDetails';
import { readerFor } from '../runs/judge';
import { changedPart } from '../source';
import { taskFor } from '../tasks/kinds/taskFor';
import { shownValue } from '../tasks/values';
import { messageOfTurn, type Message, type Turn } from '../template/messages';
import type { FoundRow } from './findRow';
import type { Preview, Stretch, Trial } from './page';
import { estimateTokens, type TokenCounter } from './tokens';

// A cell can have millions of characters, which would freeze the page.
const longestTurn = 50_000;
const promptsToCompare = 8;

/** The exact messages of a row. If its examples are the nearest, `found.prompt` must know them. */
export async function previewOf(found: FoundRow, countTokens: TokenCounter): Promise<Preview> {
  const { prompt, asking, row, number, total, gold, isEvaluated } = found;
  const turns = turnsFor(prompt, found.asked);
  const messages = turns.map(messageOfTurn);
  const others = inGroups(found.typicalRows, asking?.answer.generate?.rowsPerRequest ?? 1)
    .slice(0, promptsToCompare)
    .map((rows) => messagesFor(prompt, rows));
  const shared = sharedLengths(messages, others);
  const texts = messages.map(({ content }) => content);
  const model = asking && checkpointOf(asking);
  const counted = model
    ? await countTokens({
        model,
        prompts: [messages, ...others],
        inputs: [],
        texts,
        answers: taskFor(prompt).scoring?.().answers ?? [],
        maxTokens: asking.answer.generate?.decoding.maxTokens,
        thinking: asking.answer.generate?.decoding.thinking,
      })
    : undefined;
  const counts = counted?.isClassifier ? undefined : counted;
  const unprompted = counted?.isClassifier
    ? 'classifier'
    : asking && aboutModel(predictorOf(asking.model).identityOf(asking.model)).ignoresPromptAs;
  return {
    dataFile: prompt.dataFile,
    datasets: found.datasets,
    line: row.line,
    number,
    total,
    gold: gold === undefined ? undefined : shownValue(prompt.task, gold),
    isEvaluated,
    turns: turns.map((turn, i) => ({
      role: turn.role,
      stretches: stretchesOf(turn, shared[i]!, prompt.source.text),
      tokens: counts?.texts[i] ?? estimateTokens(texts[i]!),
      isCut: texts[i]!.length > longestTurn,
    })),
    tokens: counts
      ? {
          all: counts.prompts[0]!,
          shared: counts.shared,
          room: counts.room,
          ...(counts.partlyCounted?.includes(0) && { isAtLeast: true }),
        }
      : {
          all: estimateTokens(texts.join('')),
          shared: estimateTokens(texts.map((text, i) => text.slice(0, shared[i])).join('')),
        },
    unused: unprompted && `The model is a ${unprompted}, which is not sent these messages.`,
  };
}

/** For each message, how many of its first characters every other prompt has too, with all before them. */
function sharedLengths(messages: Message[], others: Message[][]): number[] {
  let isSame = true;
  return messages.map(({ role, content }, i) => {
    if (!isSame) return 0;
    const lengths = others.map((other) =>
      other[i]?.role === role ? changedPart(content, other[i].content).start : 0,
    );
    isSame = others.every((other) => other[i]?.role === role && other[i].content === content);
    return Math.min(content.length, ...lengths);
  });
}

function stretchesOf({ pieces }: Turn, shared: number, source: string): Stretch[] {
  const stretches: Stretch[] = [];
  const add = (stretch: Stretch) => {
    const last = stretches.at(-1);
    if (last && !last.from && !stretch.from && last.isShared === stretch.isShared) last.text += stretch.text;
    else stretches.push(stretch);
  };
  let at = 0;
  for (const { text, origin, span } of pieces) {
    if (at >= longestTurn) break;
    const from = origin === 'value' ? source.slice(span!.start, span!.end) : undefined;
    const end = Math.min(text.length, longestTurn - at);
    // Rows whose values merely begin alike do not share the value.
    const cut = at + text.length <= shared ? end : from ? 0 : Math.max(0, Math.min(end, shared - at));
    if (cut > 0) add({ text: text.slice(0, cut), from, isShared: true });
    if (cut < end || (from && text === ''))
      add({ text: text.slice(cut, end), from, isShared: at < shared && text === '' });
    at += text.length;
  }
  return stretches;
}

/** Asks about one row as a run would, through the same cache, and stores no run. */
export async function tryRow(
  { asking, asked, typicalRows, row, gold, data }: FoundRow,
  services: Services,
  work: AskOptions,
): Promise<Trial> {
  const { answer: rules, prompt } = asking!;
  const predictor = await openPredictor({ ...asking!, rows: [...typicalRows, ...asked] }, services, work);
  const answered = [];
  for await (const some of predictor.ask(asked)) answered.push(...some);
  const { answer, cached } = answered.find((one) => one.row.id === row.id)!;
  const task = taskFor(prompt);
  const read = readerFor({ ...prompt, model: predictor.identity, settings: { answer: rules, data } });
  const reading = task.decide(read(answer), task.fit([], rules) ?? {});
  const predicted = reading.predicted ?? reading.guess;
  return {
    ...answerDetailsOf(prompt, { ...reading, gold, row: { answer } }),
    predicted: predicted === undefined ? null : shownValue(prompt.task, predicted),
    isRight: gold === undefined ? undefined : task.isRight(gold, predicted ?? null),
    isDeferred: reading.guess !== undefined,
    model: describeModel(predictor.identity),
    isCached: cached,
    lacks: rules.calibrate ? 'calibration' : fitsThresholds(rules) ? 'the fitted threshold' : undefined,
  };
}
