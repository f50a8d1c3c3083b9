import { contentColumns, holdsGold, namedColumns, type Layout } from '../data/dataset';
import { diagnosticsIn, type Diagnostic } from '../diagnostics';
import { baseName } from '../format';
import { findName, fold, quote, suggest } from '../names';
import { placeOf } from '../source';
import type { TaskShape } from '../tasks/task';
import { checkTemplate } from '../template/check';
import { scalar, shapeOf, type Shape, type Unusable } from '../template/shapes';
import { rowAmongExamples } from './exampleLoop';
import { resolveDefault } from './inputs';
import type { Prompt } from './prompty';
import { strayBracesIn } from './strayMarks';
import { unsupportedInputs } from './unsupported';

export interface Cell {
  column: number;
  isList: boolean;
}

/** By dotted name. */
type FieldBindings = Map<string, Cell | 'group'>;

type Binding =
  | ({ kind: 'column' } & Cell)
  | { kind: 'constant'; value: unknown }
  | { kind: 'row'; prefix: string }
  | { kind: 'examples' | 'rows' };

/** What each name in a template stands for. A row can reach nothing that is not listed here. */
export interface Bindings {
  variables: Map<string, Binding>;
  rowFields: FieldBindings;
  /** Of each of `rows`, which unlike `row` also know `data.inputs`. */
  listedFields: FieldBindings;
  exampleFields: FieldBindings;
  /** The judged row's columns that the template reads, in order of first use. */
  columnsRead: number[];
  /** The variables that have an input's default, other than `labels`. */
  defaults: string[];
  /** For each row or nested object that is looped over, as in "example:meta.", the names of its fields. */
  fieldNames: Map<string, string[]>;
}

export type FieldOwner = 'row' | 'listed' | 'example';

export interface Context extends TaskShape {
  data: Layout;
  examples?: Layout;
  areLabelsSet: boolean;
  /** Several rows share a prompt. */
  hasRows: boolean;
  /** The text of a file that an input's default names. */
  include: (path: string) => string;
}

export function columnFor(layout: Layout, name: string): number {
  return layout.inputs.get(name) ?? findName(layout.columns, name);
}

const remedies = new Map([
  ['examples', 'Add the examples setting, as in "examples: { from: train.csv }".'],
  [
    'labels',
    'This task has no list of labels. With fields, a field has its own, as in {{ fields.team | join(", ") }}.',
  ],
  ['rows', 'To put several rows in one prompt, set answer.rowsPerRequest.'],
]);

const waysToGive =
  ' To say what the application passes, name its column in data.inputs, or give it a default under inputs.';

export function bindVariables(
  prompt: Prompt,
  context: Context,
): { bindings: Bindings; diagnostics: Diagnostic[] } {
  const { data, examples } = context;
  const bindings: Bindings = {
    variables: new Map(),
    rowFields: new Map(),
    listedFields: new Map(),
    exampleFields: new Map(),
    columnsRead: [],
    defaults: [],
    fieldNames: new Map(),
  };
  const usableNames = (layout: Layout) => [...layout.inputs.keys(), ...namedColumns(layout)];
  const readable = contentColumns(data).map((column) => data.columns[column]!);
  const isGold = (name: string) => holdsGold(data, data.columns.indexOf(name));
  const missingColumn = (layout: Layout, name: string, known: string[]): Unusable => {
    const { advice, meant } = suggest(name, known, 'columns');
    return {
      kind: 'missing',
      message: `${baseName(layout.file)} has no column ${quote(name)}. ${advice}`,
      isNearMiss: meant !== undefined,
      detail: { code: 'unknownColumn', name, columns: known, meant },
    };
  };

  const shapeIn = (layout: Layout, column: number): Shape =>
    layout.lists.includes(column) ? { kind: 'list', item: { kind: 'unknown' } } : scalar;

  const readCell = (column: number): Shape | Unusable => {
    if (holdsGold(data, column)) {
      const what = data.gold.includes(column)
        ? 'This is the gold column'
        : 'The gold label is inside the column';
      const message = `${what} ${quote(data.columns[column]!)}: the prompt would give the answer away. Remove it.`;
      return { kind: 'forbidden', message, detail: { code: 'goldInTemplate', columns: readable } };
    }
    if (!bindings.columnsRead.includes(column)) bindings.columnsRead.push(column);
    return shapeIn(data, column);
  };

  /** The fields of a judged row or of an example. A nested one has the `prefix` of its dotted name. */
  const fieldsOf = (owner: FieldOwner, prefix = ''): Shape => ({
    kind: 'fields',
    names() {
      const inner = namedColumns(owner === 'example' ? examples! : data).filter((name) =>
        fold(name).startsWith(fold(prefix)),
      );
      const names = [...new Set(inner.map((name) => name.slice(prefix.length).split('.')[0]!))];
      bindings.fieldNames.set(`${owner}:${prefix}`, names);
      return names;
    },
    field(part) {
      const name = prefix + part;
      const isJudged = owner !== 'example';
      if (!isJudged && name === 'expected') return scalar;
      const layout = isJudged ? data : examples!;
      const fields = bindings[`${owner}Fields`];
      const column = owner === 'row' ? findName(layout.columns, name) : columnFor(layout, name);
      if (layout.groups.includes(fold(name)) && !layout.inputs.has(name)) {
        fields.set(name, 'group');
        return fieldsOf(owner, `${name}.`);
      }
      if (column < 0) {
        const known = owner === 'row' ? namedColumns(layout) : usableNames(layout);
        return missingColumn(
          layout,
          name,
          isJudged ? known.filter((one) => !isGold(one)) : ['expected', ...known],
        );
      }
      if (!isJudged || !holdsGold(data, column)) fields.set(name, cellOf(layout, column));
      return isJudged ? readCell(column) : shapeIn(layout, column);
    },
  });

  const variable = (name: string): Shape | Unusable => {
    const unsupported = unsupportedInputs.get(prompt.inputs.get(name)?.kind ?? '');
    if (unsupported)
      return {
        kind: 'forbidden',
        message: `Assay does not support ${unsupported}, and ${quote(name)} is declared as that. Remove it.`,
      };
    let binding: Binding | undefined;
    try {
      binding = bindings.variables.get(name) ?? lookUp(name, prompt, context);
    } catch (thrown) {
      const cause = diagnosticsIn(thrown)[0]!;
      return {
        kind: 'forbidden',
        message: `The default of ${quote(name)} cannot be used. ${cause.message}`,
        detail: { code: 'unreadableInclude', cause: cause.detail },
      };
    }
    if (!binding) {
      const builtIns = [
        ...(context.fields ? ['fields'] : context.task === 'text' ? [] : ['labels']),
        context.hasRows ? 'rows' : 'row',
        ...(examples ? ['examples'] : []),
      ];
      const known = [
        ...usableNames(data),
        ...builtIns,
        ...[...prompt.inputs].flatMap(([key, input]) => (input.default === undefined ? [] : key)),
      ];
      const others = known.filter((other) => !isGold(other));
      const { advice, meant } = suggest(name, [...new Set(others)], 'variables');
      const remedy = remedies.get(name);
      return {
        kind: 'missing',
        message: `Unknown variable ${quote(name)}. ${remedy ?? advice}${prompt.isFromApplication ? waysToGive : ''}`,
        // One that the front matter declares is an input that the application may leave out.
        isNearMiss: !prompt.inputs.has(name) && meant !== undefined,
        detail: {
          code: 'unknownVariable',
          name,
          ...(remedy ? { columns: [] } : { columns: readable, meant }),
        },
      };
    }
    if (context.hasRows && (binding.kind === 'column' || binding.kind === 'row')) {
      const message =
        'With answer.rowsPerRequest, a prompt is about several rows. Loop over them: {% for item in rows %}{{ item.text }}{% endfor %}.';
      return { kind: 'forbidden', message };
    }
    if (binding.kind !== 'column' || !holdsGold(data, binding.column)) bindings.variables.set(name, binding);
    if (binding.kind === 'column') return readCell(binding.column);
    if (binding.kind === 'row') return fieldsOf('row', binding.prefix);
    if (binding.kind !== 'constant')
      return { kind: 'list', item: fieldsOf(binding.kind === 'rows' ? 'listed' : 'example') };
    if (name !== 'labels' && !(name === 'fields' && context.fields) && !bindings.defaults.includes(name))
      bindings.defaults.push(name);
    return shapeOf(binding.value);
  };

  const diagnostics = checkTemplate(prompt.template, variable).map(({ span, ...problem }) => ({
    ...problem,
    ...(problem.detail?.code === 'goldInTemplate' &&
      bindings.columnsRead.length > 0 && { detail: { ...problem.detail, columns: [] } }),
    place: placeOf(prompt.source, span),
  }));
  const isInExamples = (name: string) => examples !== undefined && columnFor(examples, name) >= 0;
  const strays = [
    ...(prompt.isFromApplication ? [] : strayBracesIn(prompt.source, prompt.template)),
    ...prompt.doubtfulRoles,
  ];
  return {
    bindings,
    diagnostics: [...diagnostics, ...rowAmongExamples(prompt, bindings, isInExamples), ...strays],
  };
}

/** The names that the template reads, other than those that it gives itself. */
export function namesRead({ template }: Prompt): string[] {
  const names = new Set<string>();
  checkTemplate(template, (one) => (names.add(one), { kind: 'unknown' }));
  return [...names];
}

function lookUp(name: string, { inputs, isFromApplication }: Prompt, context: Context): Binding | undefined {
  const own = () => resolveDefault(inputs.get(name)?.default, context.include);
  const input = context.data.inputs.get(name);
  if (input !== undefined) return { kind: 'column', ...cellOf(context.data, input) };
  if (name === 'labels' && (context.labels.length > 0 || context.task === undefined)) {
    return {
      kind: 'constant',
      // An application passes its labels in a form of its own, which only a default can say.
      value:
        (context.areLabelsSet && !isFromApplication ? undefined : own()) ??
        context.labels.map(({ answers }) => answers[0]),
    };
  }
  if (name === 'fields' && context.fields) {
    const answers = context.fields.map(
      (field) => [field.name, field.labels.map((label) => label.answers[0])] as const,
    );
    return { kind: 'constant', value: new Map(answers) };
  }
  if (name === 'row') return { kind: 'row', prefix: '' };
  if (name === 'examples' && context.examples) return { kind: 'examples' };
  if (name === 'rows' && context.hasRows) return { kind: 'rows' };
  if (context.data.groups.includes(fold(name))) return { kind: 'row', prefix: `${name}.` };
  const column = findName(context.data.columns, name);
  if (column >= 0) return { kind: 'column', ...cellOf(context.data, column) };
  return inputs.get(name)?.default === undefined ? undefined : { kind: 'constant', value: own() };
}

function cellOf({ lists }: Layout, column: number): Cell {
  return { column, isList: lists.includes(column) };
}
