import { least } from 'd3-array';
import { hasLines } from '../core/data/table';
import { baseName, count } from '../core/format';
import { repliesOf, type Decoding } from '../core/models/answer';
import { quoteAll } from '../core/names';
import { aboutModel, isPrompted, predictorOf } from '../core/predictors/kinds/predictorFor';
import {
  describeCounts,
  describeExamples,
  describeGroups,
  describeInterval,
  describeThresholds,
} from '../core/runs/describe';
import { describeDataset } from '../core/runs/listing';
import { messagesOf, statusOf, type Run, type RunHeader } from '../core/runs/run';
import type { Summary } from '../core/runs/summary';
import type { Figures } from '../core/tasks/figures';
import { metricTitle, metricValue } from '../core/tasks/metricNames';
import { shownValue } from '../core/tasks/values';
import { paragraph, table, type Block } from './document';

// What a reader needs to repeat a run. All of it comes from the stored run, and nothing from the files as they are now.

type Fact = [name: string, value: string | number | undefined | false];

const factsOf = (title: string, facts: Fact[]): Block => ({
  kind: 'facts',
  title,
  facts: facts.flatMap(([name, value]): [string, string][] =>
    value === undefined || value === false ? [] : [[name, String(value)]],
  ),
});

export function methodsOf(run: Run, summary: Summary): Block[] {
  const { header } = run;
  const { text, template } = header.prompt;
  return [
    { kind: 'heading', text: 'Methods' },
    paragraph(methodsParagraph(run, summary)),
    { kind: 'heading', text: 'Appendix' },
    modelFacts(run),
    dataFacts(header, summary.figures),
    ...examplesOf(run),
    ...exactMessages(run),
    { kind: 'code', title: `The prompt file, ${baseName(header.prompt.file)}`, text, forPaper: true },
    ...(template
      ? [
          {
            kind: 'code',
            title: `Its template, ${baseName(template.file)}`,
            text: template.text,
            forPaper: true,
          } as const,
        ]
      : []),
  ];
}

const baseOf = ({ model }: RunHeader) => (model.kind === 'learned' ? model.base : model);

function methodsParagraph(run: Run, { figures, fitted }: Summary): string {
  const { header } = run;
  const { metric, rows, unparsed, failed } = figures;
  const [examples, groups] = [describeExamples(header, run.rows), describeGroups(header, figures)];
  const { answer } = header.settings;
  const result = [metricValue(metric, metric.value), metric.value !== null && `(${describeInterval(metric)})`]
    .filter(Boolean)
    .join(' ');
  return [
    `We evaluated ${describeSubject(header)} on ${count(rows, 'row')} of ${describeDataset(header)}, with ${describeVersion(header)}, on ${header.started.slice(0, 10)}.`,
    statusOf(run) !== 'finished' && 'The run did not finish, so these are only the rows that it reached.',
    header.subset === 'mistakes' &&
      'These rows were chosen for being mistakes of an earlier run, so the figures are not a fair estimate.',
    header.counts.read > rows && `The rows are accounted for as follows: ${describeCounts(header, figures)}.`,
    describeGold(header),
    examples && `The prompt showed ${examples}.`,
    describeFitting(header),
    describeAnswering(run),
    answer.calibrate && "The probabilities were calibrated by dividing out each label's mean.",
    describeThresholds(header, fitted),
    unparsed > 0 &&
      `The answer could not be read for ${count(unparsed, 'row')}, which counted as ${answer.unparsed ?? 'mistakes'}.`,
    failed > 0 && 'Failed rows counted as mistakes.',
    answer.unsure !== undefined &&
      `Rows with a confidence under ${answer.unsure} were left for a person. That was ${count(figures.deferred, 'row')}, and the figures are for the other ${count(rows - figures.deferred)}.`,
    `${metricTitle(metric)} was ${result}.`,
    groups && `The interval treats the rows as ${groups}.`,
    describePart(header),
  ]
    .filter(Boolean)
    .join(' ');
}

const describeVersion = ({ assay }: RunHeader) =>
  assay === undefined ? 'the first release of Assay' : `Assay ${assay}`;

function describeSubject(header: RunHeader): string {
  const base = baseOf(header);
  if (base?.kind === 'local') return `${base.name} (revision ${base.revision}, ${base.weights} weights)`;
  if (base?.kind === 'column') return `the predictions in the column ${quoteAll([base.name])}`;
  return base?.kind === 'server' ? aboutModel(base).title : `the ${aboutModel(header.model).title}`;
}

function describeGold({ settings, raters, counts }: RunHeader): string {
  const source = `the column${settings.data.label.length > 1 ? 's' : ''} ${quoteAll(settings.data.label)}`;
  return raters || counts.tied
    ? `The reference label was the vote of the raters in ${source}, and rows with a tied vote were left out.`
    : `The reference labels came from ${source}.`;
}

function describeFitting({ model, learning }: RunHeader): string | undefined {
  if (model.kind !== 'learned') return undefined;
  const how = model.folds ? `in ${model.folds}-fold cross-validation on` : 'on';
  return `A linear classifier was fitted on the model's representations, ${how} ${count(model.trainedOn, 'row')} of ${learning!.source}. No row was judged by a classifier that had seen it.`;
}

function describeAnswering(run: Run): string | undefined {
  const { header } = run;
  const { generate, reason } = header.settings.answer;
  if (!isPrompted(header.model)) return undefined;
  const before = reason
    ? `The model first wrote up to ${count(reason.maxTokens, 'token')} of reasoning, at temperature ${reason.temperature}. `
    : '';
  if (!generate)
    return (
      before +
      (header.learning
        ? ''
        : "Each label's answer was scored by its probability as the model's reply, with no sampling.")
    );
  const { samples, rowsPerRequest, decoding } = generate;
  const replies =
    samples > 1
      ? `${samples} replies were generated for each row, and voted`
      : `One reply was generated for ${rowsPerRequest ? `every ${count(rowsPerRequest, 'row')}` : 'each row'}`;
  return `${before}${replies}, with at most ${count(decoding.maxTokens, 'token')} and ${temperatureOf(run, decoding)}.`;
}

/** A server may refuse Assay's default, and use its own. */
function temperatureOf({ rows }: Run, { temperature }: Decoding): string {
  const isServers = rows.some(({ answer }) => repliesOf(answer).some((reply) => reply.hasServerTemperature));
  return isServers ? "the server's own temperature" : `temperature ${temperature}`;
}

function describePart({ split, triedOnTest }: RunHeader): string {
  if (triedOnTest)
    return `These rows are the test part, on which ${triedOnTest.length === 1 ? 'only this prompt had' : `${count(triedOnTest.length)} different prompts, this one included, had`} been tried in this project's stored runs.`;
  if (split === 'dev')
    return 'These rows are the dev part, on which the prompt may have been tuned. This run did not use the test part.';
  return `${split ? 'These rows are the test part, and there is no dev part' : 'No rows of this file were kept back for a final test'}, so the prompt may have been tuned on them. How many prompts were tried was not recorded.`;
}

function modelFacts(run: Run): Block {
  const { header, ending } = run;
  const base = baseOf(header);
  const { generate, reason } = header.settings.answer;
  const decoding = isPrompted(header.model) ? (generate?.decoding ?? reason) : undefined;
  const [local, server] = [
    base?.kind === 'local' ? base : undefined,
    base?.kind === 'server' ? base : undefined,
  ];
  return factsOf('The model', [
    ['Model', base?.name ?? header.model.name],
    ['Revision', local?.revision],
    ['Weights', local?.weights],
    ['Device', local?.device],
    ["Version of Assay's engine", local?.engine],
    ['Server', server?.url],
    ['Model that the server reported', server && (ending?.reportedModels?.join(', ') ?? 'none')],
    ['Further request fields', server?.request && JSON.stringify(server.request)],
    [
      'Answers',
      isPrompted(header.model) &&
        (generate ? 'generated, and then read' : predictorOf(header.model).scores && 'scored'),
    ],
    ['Longest reply, in tokens', decoding?.maxTokens],
    ['Sampling', decoding && temperatureOf(run, decoding)],
    ['Seed', decoding?.seed],
    ['Thinking', decoding?.thinking !== undefined && (decoding.thinking ? 'on' : 'off')],
    ['Samples for each row', decoding && generate?.samples],
    ['Pattern that finds the answer', generate?.pattern],
    ['Field that holds the answer', generate?.field],
    ...header.labels.map(({ name, answers }): Fact => [
      `Answers for ${name}`,
      isPrompted(header.model) && answers.map((one) => JSON.stringify(one)).join(', '),
    ]),
    ['Software', describeVersion(header)],
    ['Run', `${header.id}, started ${header.started}`],
    ['Flags', header.overrides.length > 0 && header.overrides.join(', ')],
  ]);
}

function dataFacts(
  { sources = [], counts, reading, settings, split, triedOnTest, ownData }: RunHeader,
  figures: Figures,
): Block {
  const { where, relabel, clean, split: parts, limit, group } = settings.data;
  const json = (value: unknown) => value !== undefined && JSON.stringify(value);
  const { read, filteredOut, merged = 0, tied, withoutGold, training, otherPart = 0, planned } = counts;
  return factsOf('The data', [
    ...sources.map(({ file, digest }): Fact => [`SHA-256 of ${baseName(file)}`, digest]),
    ['Read as', reading.join(', ')],
    ['Filter', json(where)],
    ['Gold values mapped', json(relabel)],
    ['Cleaning', clean?.join(', ')],
    ['Groups by', group],
    ['Split', json(parts)],
    ['Limit', limit],
    ['Rows read', read],
    ['Filtered out', filteredOut],
    ["Counted as another rater's vote", merged],
    ['With a tied vote', tied],
    ['Without gold', withoutGold],
    [ownData ? 'Left out for having been fitted on' : 'In the training part', training],
    [`In the ${split === 'test' ? 'dev' : 'test'} part`, counts.otherPart],
    [
      'Left out by a limit or a sample',
      read - filteredOut - merged - tied - withoutGold - training - otherPart - planned,
    ],
    ['Evaluated', figures.rows],
    ['Of those, unparsed', figures.unparsed],
    ['Of those, failed', figures.failed],
    ['Of those, deferred', figures.deferred],
    ['Prompts tried on the test part', triedOnTest?.length],
  ]);
}

const firstRowOf = ({ rows }: Run) => least(rows, ({ index }) => index);
const placeIn = (file: string) => (hasLines(file) ? 'line' : 'row');

function examplesOf(run: Run): Block[] {
  const { examples: fixed, settings, task } = run.header;
  const own = firstRowOf(run)?.examples?.map(([, line, gold]) => ({ line, gold }));
  const shown = fixed.length ? fixed : (own ?? []);
  if (shown.length === 0) return [];
  const { from, seed } = settings.examples!;
  const title = `The examples${fixed.length ? '' : ' of the row below'}, from ${baseName(from.file)} with seed ${seed}`;
  const rows = shown.map(({ line, gold }, i) => [String(i + 1), String(line), shownValue(task, gold)]);
  return [
    table(
      title,
      ['Order', placeIn(from.file).replace(/^./, (letter) => letter.toUpperCase()), 'Gold'],
      'rrl',
      rows,
    ),
  ];
}

function exactMessages(run: Run): Block[] {
  const row = firstRowOf(run);
  const messages = row ? messagesOf(row) : [];
  if (!row || messages.length === 0) return [];
  const { file } = run.header.settings.data;
  return [
    paragraph(
      `These are the exact messages for the row on ${placeIn(file)} ${row.line} of ${baseName(file)}.`,
    ),
    ...messages.map(({ role, content }, i): Block => ({
      kind: 'code',
      title: `Message ${i + 1}: ${role}`,
      text: content,
      forPaper: true,
    })),
  ];
}
