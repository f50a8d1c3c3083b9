import { isMap, isSeq, parseDocument, visit, type Document, type Node } from 'yaml';
import type { Files } from '../data/files';
import { inputError } from '../diagnostics';
import type { AnswerPlan } from '../models/answer';
import { quote } from '../names';
import { bindToDataset, type Bound } from '../plans/bind';
import { readPrompt, type PromptInput } from '../plans/plan';
import { planAnswer } from '../predictors/asking/planAnswer';
import { predictorFor } from '../predictors/kinds/predictorFor';
import { referenceIn } from '../prompt/inputs';
import { frontMatterIn } from '../prompt/prompty';
import { exampleData } from '../prompt/rowValues';
import { withoutSecrets } from '../prompt/secrets';
import { roleIn } from '../template/messages';
import { exportMessages } from './exportMessages';
import { readingOf, writeModel } from './exportModel';

/** A plain Prompty file that renders the same. `notes` are what an application must do for itself. */
export async function exportPrompt(
  input: PromptInput,
  files: Files,
): Promise<{ text: string; notes: string[] }> {
  const { prompt, read } = readPrompt(input);
  const bound = await bindToDataset(prompt, read, 0, files);
  const { bindings, labels, examples, templateFile } = bound.prompt;
  if (examples && examples.settings.pick !== 'fixed')
    throw inputError(
      read.placeOf('examples', 'pick'),
      'These examples differ from row to row, so no one file can hold them. Set examples.pick to fixed.',
    );

  const copied = templateFile && exportMessages(templateFile);
  const text = withoutSecrets(prompt.source.text, '"${env:API_KEY}"');
  const yaml = frontMatterIn(text);
  const document: Document = parseDocument(yaml ? text.slice(yaml.start, yaml.end) : '');
  if (document.hasIn(['metadata', 'assay'])) document.deleteIn(['metadata', 'assay']);
  const { answer } = planAnswer(read, bound.prompt, predictorFor(read.settings));
  const reading = readingOf(labels, answer);
  if (!isMap(document.get('metadata'))) document.set('metadata', document.createNode({}));
  document.setIn(['metadata', 'reading'], quoted(document.createNode(reading)));
  writeModel(document, read.settings.model ?? {}, answer);

  const written: string[] = [];
  for (const [name, binding] of bindings.variables) {
    const value =
      binding.kind === 'examples'
        ? examples?.chosen.map((example) => exampleData(bindings, bound.prompt, example))
        : binding.kind === 'constant'
          ? binding.value
          : undefined;
    // Without a default, it is the application's to give.
    const kind =
      Array.isArray(value) || binding.kind === 'rows'
        ? 'array'
        : typeof value === 'object' || binding.kind === 'row'
          ? 'object'
          : 'string';
    if (value !== undefined || !prompt.inputs.has(name)) setInput(document, name, kind, value, written);
  }
  const reference = written.find((one) => referenceIn(one));
  if (reference !== undefined)
    throw inputError(
      undefined,
      `Prompty tools would read ${quote(reference)} as a reference, and not as text. Change that label or example.`,
    );
  return {
    text: `---\n${document.toString({ lineWidth: 0 })}---\n${copied?.body ?? text.slice(yaml?.bodyStart ?? 0)}`,
    notes: [
      ...(copied?.notes ?? []),
      ...notesOn(answer, bound, written),
      ...(text === prompt.source.text
        ? []
        : ['The file had a key written in it. The export reads the variable API_KEY in its place.']),
    ],
  };
}

/** Puts each text in quotes, since some YAML readers take NO for false. `written` gets those texts. */
function quoted(node: Node, written: string[] = []): Node {
  visit(node, {
    Scalar(key, scalar) {
      if (
        typeof scalar.value !== 'string' ||
        (key === 'key' && /^(?!(?:y|n|yes|no|on|off)$)[a-z]+$/i.test(scalar.value))
      )
        return;
      scalar.type = 'QUOTE_DOUBLE';
      written.push(scalar.value);
    },
  });
  return node;
}

/** In the form of the file's own version of Prompty. `written` gets the default's texts. */
function setInput(document: Document, name: string, kind: string, value: unknown, written: string[]): void {
  const node =
    value === undefined
      ? undefined
      : quoted(document.createNode(value, { aliasDuplicateObjects: false }), written);
  const inputs = document.get('inputs');
  if (isMap(inputs)) {
    if (isMap(inputs.get(name)) && node) inputs.setIn([name, 'default'], node);
    else inputs.set(name, document.createNode({ type: kind, default: node }));
    return;
  }
  const existing = isSeq(inputs)
    ? inputs.items.find((item) => isMap(item) && item.get('name') === name)
    : undefined;
  if (isMap(existing)) existing.set('default', node);
  else {
    if (!isSeq(inputs)) document.set('inputs', document.createNode([]));
    document.addIn(['inputs'], document.createNode({ name, kind, default: node }));
  }
}

function notesOn(
  { generate, unparsed, calibrate, reason, thresholds, unsure }: AnswerPlan,
  { data: { settings }, prompt, lessons }: Bound,
  written: string[],
): string[] {
  const inputs = Object.entries(settings.inputs ?? {}).map(
    ([name, column]) => `${name} is the column ${quote(column)}`,
  );
  const notes = [
    inputs.length > 0 && `Of the inputs, ${inputs.join(', and ')}.`,
    settings.clean?.length &&
      `Rows were cleaned (${settings.clean.join(', ')}), so an application must clean its inputs too.`,
    (prompt.labels.some(({ name, answers }) => answers[0] !== name) ||
      (generate?.pattern ?? generate?.field ?? unparsed) !== undefined) &&
      'No Prompty tool turns a reply into a label. metadata.reading says how Assay did, for the application to do the same.',
    !generate &&
      'The labels were scored, so every row got one. An application that generates text can get other replies: measure those with answer.mode: generate.',
    generate &&
      generate.samples > 1 &&
      `Each label was a vote of ${generate.samples} replies, which the application must take too.`,
    generate?.decoding.thinking !== undefined &&
      `The model's thinking was ${generate.decoding.thinking ? 'on' : 'off'}, which the application must set.`,
    lessons &&
      'The labels came from a learned readout, which no prompt file can hold. Evaluate without learn to measure this prompt.',
    calibrate === 'batch' && 'Scores were calibrated, which no prompt file can hold.',
    reason &&
      'The model reasoned first, and was then asked for its answer, which the application must do too.',
    generate?.decoding.form &&
      'Replies were constrained to a JSON object with these fields. The application needs a JSON schema for that.',
    (thresholds ?? unsure) !== undefined &&
      "answer.threshold or unsure used the labels' probabilities to decide each row. No prompt file can do that.",
    written.some((text) => text.split('\n').some(roleIn)) &&
      'An example or a default has a line such as "user:", at which other Prompty tools start a new message.',
  ];
  return notes.filter((note) => typeof note === 'string');
}
