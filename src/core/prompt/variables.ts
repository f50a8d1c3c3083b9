import { namedColumns, type LabelledRow, type Layout, type Row } from '../data/dataset';
import type { Label } from '../data/labels';
import { error, type Diagnostic } from '../diagnostics';
import { baseName } from '../format';
import { findName, quote, suggest } from '../names';
import { placeOf } from '../source';
import { checkTemplate, scalar, shapeOf, type Shape, type Unusable } from '../template/check';
import { valueOf, type Fields } from '../template/values';
import type { Prompt } from './prompty';

type Binding =
  | { kind: 'column'; column: number }
  | { kind: 'constant'; value: unknown }
  | { kind: 'row' }
  | { kind: 'examples' };

/** What each name in a template stands for. A row can reach nothing that is not listed here. */
export interface Bindings {
  variables: Map<string, Binding>;
  rowFields: Map<string, number>;
  exampleFields: Map<string, number>;
  /** The judged row's columns that the template reads, in order of first use. */
  columnsRead: number[];
}

export interface Context {
  data: Layout;
  examples?: Layout;
  labels: Label[];
  areLabelsSet: boolean;
}

export function columnFor(layout: Layout, name: string): number {
  return layout.inputs.get(name) ?? findName(layout.columns, name);
}

export function bindVariables(
  prompt: Prompt,
  context: Context,
): { bindings: Bindings; diagnostics: Diagnostic[] } {
  const { data, examples } = context;
  const bindings: Bindings = {
    variables: new Map(),
    rowFields: new Map(),
    exampleFields: new Map(),
    columnsRead: [],
  };
  const usableNames = (layout: Layout) => [...layout.inputs.keys(), ...namedColumns(layout)];
  const missingColumn = (layout: Layout, name: string, known: string[]): Unusable => ({
    kind: 'missing',
    message: `${baseName(layout.file)} has no column ${quote(name)}. ${suggest(name, known, 'columns')}`,
  });

  const readCell = (column: number, bind: () => void): Shape | Unusable => {
    if (column === data.gold) {
      const message = `This is the gold column ${quote(data.columns[column]!)}: the prompt would give the answer away. Remove it.`;
      return { kind: 'forbidden', message };
    }
    bind();
    if (!bindings.columnsRead.includes(column)) bindings.columnsRead.push(column);
    return scalar;
  };

  const rowField = (name: string) => {
    const column = findName(data.columns, name);
    if (column < 0) return missingColumn(data, name, namedColumns(data));
    return readCell(column, () => bindings.rowFields.set(name, column));
  };

  const exampleField = (name: string) => {
    if (name === 'expected') return scalar;
    const column = columnFor(examples!, name);
    if (column < 0) return missingColumn(examples!, name, ['expected', ...usableNames(examples!)]);
    bindings.exampleFields.set(name, column);
    return scalar;
  };

  const variable = (name: string): Shape | Unusable => {
    const binding = lookUp(name, prompt, context);
    if (!binding) {
      const builtIns = ['labels', 'row', ...(examples ? ['examples'] : [])];
      const known = [...usableNames(data), ...builtIns, ...prompt.inputDefaults.keys()];
      const others = known.filter((other) => other !== data.columns[data.gold]);
      const remedy =
        name === 'examples'
          ? 'Add the examples setting, as in "examples: { from: train.csv }".'
          : suggest(name, [...new Set(others)], 'variables');
      return { kind: 'missing', message: `Unknown variable ${quote(name)}. ${remedy}` };
    }
    if (binding.kind === 'column')
      return readCell(binding.column, () => bindings.variables.set(name, binding));
    bindings.variables.set(name, binding);
    if (binding.kind === 'row') return { kind: 'fields', field: rowField };
    if (binding.kind === 'examples') return { kind: 'list', item: { kind: 'fields', field: exampleField } };
    if (typeof binding.value === 'string' && /^\$\{(env|file):.*\}$/i.test(binding.value)) {
      const message = `The default of ${quote(name)} is ${quote(binding.value)}, which Assay does not read into a prompt. Write the value itself.`;
      return { kind: 'forbidden', message };
    }
    return shapeOf(binding.value);
  };

  const diagnostics = checkTemplate(prompt.template, variable).map(({ severity, span, message }) => ({
    ...error(placeOf(prompt.source, span), message),
    severity,
  }));
  return { bindings, diagnostics };
}

function lookUp(name: string, { inputDefaults }: Prompt, context: Context): Binding | undefined {
  const input = context.data.inputs.get(name);
  if (input !== undefined) return { kind: 'column', column: input };
  if (name === 'labels') {
    const own = context.areLabelsSet ? undefined : inputDefaults.get(name);
    return { kind: 'constant', value: own ?? context.labels.map(({ answers }) => answers[0]) };
  }
  if (name === 'row') return { kind: 'row' };
  if (name === 'examples' && context.examples) return { kind: 'examples' };
  const column = findName(context.data.columns, name);
  if (column >= 0) return { kind: 'column', column };
  return inputDefaults.has(name) ? { kind: 'constant', value: inputDefaults.get(name) } : undefined;
}

export function variablesFor(bindings: Bindings, labels: Label[], row: Row, examples: LabelledRow[]): Fields {
  const cells = ({ cells: own }: Row, fields: Map<string, number>): Fields => {
    return (name) => own[fields.get(name) ?? -1];
  };
  const exampleFields = (example: LabelledRow): Fields => {
    const expected = labels.find(({ name }) => name === example.gold)!.answers[0];
    return (name) => (name === 'expected' ? expected : cells(example, bindings.exampleFields)(name));
  };
  return (name) => {
    const binding = bindings.variables.get(name);
    switch (binding?.kind) {
      case 'column':
        return row.cells[binding.column];
      case 'constant':
        return valueOf(binding.value);
      case 'row':
        return cells(row, bindings.rowFields);
      case 'examples':
        return examples.map(exampleFields);
      case undefined:
        return undefined;
    }
  };
}
