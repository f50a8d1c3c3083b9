import { baseName } from '../format';
import { scalarText } from '../settings/yamlText';
import type { Field, TaskShape } from '../tasks/task';
import type { TaskName } from '../tasks/values';
import { fieldText, variableText } from '../template/writing';
import type { Examples } from './firstExamples';

// The text of a new prompt.

/** An application's file, which takes the place of the messages. */
export interface FirstTemplate {
  /** The `template` setting, as YAML. */
  setting: string;
  readsExamples: boolean;
}

export interface Draft {
  /** The dataset. */
  file: string;
  gold: string[];
  text: string[];
  model: string;
  /** Written as a comment above the model. */
  modelAdvice?: string;
  /** The entries of `data`, as YAML. */
  data: string[];
  shape: Pick<TaskShape, 'task' | 'labels'> & { fields?: Pick<Field, 'name' | 'task' | 'labels'>[] };
  isSkewed?: boolean;
  examples?: Examples;
  template?: FirstTemplate;
}

// A column's name is the user's text, which must not be read as a tag or a role line.
const words = (name: string) => name.replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ').trim();
const listed = (variable: string) => `{{ ${variable} | join(", ") }}`;
const namesOf = ({ labels }: Pick<TaskShape, 'labels'>) =>
  `[${labels.map(({ name }) => scalarText(name)).join(', ')}]`;

function instructionsFor({ gold, shape }: Draft): string[] {
  const what = (gold.length === 1 && words(gold[0]!).toLowerCase()) || 'label';
  const ofField = ({ name, task }: Pick<Field, 'name' | 'task'>) => {
    const choices = `${task === 'multiple' ? 'a list of any' : 'one'} of ${listed(`fields${fieldText(name)}`)}`;
    return `- ${words(name)}: ${task === 'text' ? 'as the text has it, or null if there is none' : choices}`;
  };
  const byTask: Record<TaskName, string[]> = {
    single: [`Give the ${what} of each text. Reply with one of: ${listed('labels')}.`],
    graded: [
      `Give the ${what} of each text. Reply with one of these, which go from the lowest to the highest: ${listed('labels')}.`,
    ],
    multiple: [`Say which of these labels fit each text: ${listed('labels')}. Any number of them can fit.`],
    text: [`Find the ${what} in each text. Reply with it alone, or with "none" if there is none.`],
    fields: [
      'Reply to each text with a JSON object that has these fields:',
      ...(shape.fields ?? []).map(ofField),
    ],
  };
  return byTask[shape.task ?? 'single'];
}

function taskSettings({ shape, isSkewed }: Draft): string[] {
  const { task, labels, fields } = shape;
  const ofField = (field: NonNullable<typeof fields>[number]) =>
    `  ${scalarText(field.name)}: { task: ${field.task}${field.labels.length ? `, labels: ${namesOf(field)}` : ''} }`;
  if (fields) return ['fields:', ...fields.map(ofField)];
  const areNumbers = task !== 'graded' && labels.every(({ name }) => /^-?[\d.]+$/.test(name));
  const metrics: Partial<Record<TaskName, string | false>> = {
    single: isSkewed && 'macroF1 # Some labels are rare, and accuracy would hide their mistakes.',
    multiple: 'microF1 # Accuracy would count only the rows with every label right.',
    graded: 'weightedKappa # A grade that is one off costs less than one that is three off.',
  };
  const metric = metrics[task ?? 'single'];
  return [
    ...(task ? [`task: ${task}`] : []),
    ...(labels[0]
      ? [
          `labels: ${namesOf(shape)}${areNumbers ? ` # Models do better with words, as in { ${labels[0].name}: some word }.` : ''}`,
        ]
      : []),
    ...(metric ? [`metric: ${metric}`] : []),
  ];
}

export function firstText(draft: Draft): string {
  const { file, gold, model, modelAdvice, data, template, examples: { setting, note } = {} } = draft;
  return [
    '---',
    `name: ${scalarText(`${gold.length > 3 ? 'labels' : gold.join(' and ')} of ${baseName(file)}`)}`,
    ...(modelAdvice ? [`# ${modelAdvice}`] : []),
    `model: ${scalarText(model)}`,
    'metadata:',
    '  assay:',
    ...(template ? [`    template: ${template.setting}`] : []),
    '    data:',
    ...data.map((entry) => `      ${entry}`),
    ...taskSettings(draft).map((line) => `    ${line}`),
    ...(note ? [`    # ${note}`] : []),
    ...(setting ? [`    examples: ${setting}`] : []),
    '---',
    ...(template ? [] : messagesOf(draft)),
    '',
  ].join('\n');
}

function messagesOf(draft: Draft): string[] {
  const { text, examples } = draft;
  const asked = (valueOf: (column: string) => string) =>
    text.map((column) => `${text.length > 1 ? `${words(column)}: ` : ''}{{ ${valueOf(column)} }}`);
  return [
    'system:',
    ...instructionsFor(draft),
    ...(examples?.setting
      ? [
          '{% for example in examples %}',
          'user:',
          ...asked((column) => `example${fieldText(column)}`),
          'assistant:',
          '{{ example.expected }}',
          '{% endfor %}',
        ]
      : []),
    'user:',
    ...asked(variableText),
  ];
}
