import type { BoundPrompt } from '../prompt/boundPrompt';
import type { Expression, TemplateNode } from '../template/syntax';
import { withListsReversed } from './labelLists';

// The same prompt, with its labels or its examples in the opposite order. Answers are read as before.

export function withLabelsReversed(prompt: BoundPrompt): BoundPrompt {
  const variables = new Map(prompt.bindings.variables);
  for (const name of ['labels', 'fields']) {
    const binding = variables.get(name);
    if (binding?.kind === 'constant')
      variables.set(name, { ...binding, value: reversedLists(binding.value) });
  }
  const lists = [prompt, ...(prompt.fields ?? [])]
    .map(({ labels }) => labels.map(({ answers }) => answers[0]!))
    .filter(({ length }) => length > 1);
  const distinct = [...new Map(lists.map((list) => [JSON.stringify(list.toSorted()), list])).values()];
  // The last line of a message or of a default is whole, though no line break follows it.
  const reversedIn = (text: string, isLast: boolean) =>
    distinct.reduce(withListsReversed, isLast ? `${text}\n` : text).slice(0, text.length);
  for (const [name, binding] of variables)
    if (binding.kind === 'constant' && typeof binding.value === 'string')
      variables.set(name, { ...binding, value: reversedIn(binding.value, true) });
  const lasts = prompt.template.filter((_, i, all) => (all[i + 1]?.kind ?? 'message') === 'message');
  const template = withTexts(prompt.template, (node) => reversedIn(node.text, lasts.includes(node)));
  return { ...prompt, template, bindings: { ...prompt.bindings, variables } };
}

function reversedLists(value: unknown): unknown {
  if (value instanceof Map)
    return new Map([...(value as Map<string, unknown>)].map(([key, inner]) => [key, reversedLists(inner)]));
  return Array.isArray(value) ? value.toReversed() : value;
}

function withTexts(
  nodes: TemplateNode[],
  textOf: (node: TemplateNode & { kind: 'text' }) => string,
): TemplateNode[] {
  return nodes.map((node) => {
    if (node.kind === 'text') return { ...node, text: textOf(node) };
    if (node.kind === 'for') return { ...node, body: withTexts(node.body, textOf) };
    if (node.kind !== 'if') return node;
    return {
      ...node,
      branches: node.branches.map((branch) => ({ ...branch, body: withTexts(branch.body, textOf) })),
    };
  });
}

/** As in `{{ labels[0] }} means that…`, which would say something else in another order. */
export function picksLabelsByPlace(part: unknown): boolean {
  if (typeof part !== 'object' || part === null) return false;
  const node = part as Expression;
  const isPick =
    node.kind === 'member' ||
    node.kind === 'slice' ||
    (node.kind === 'filter' && /^(first|last)$/.test(node.name));
  return (
    (isPick && node.of.kind === 'name' && node.of.name === 'labels') ||
    Object.values(part).some(picksLabelsByPlace)
  );
}

/** As if the template, and each message of a list, began with `{% set examples = examples[::-1] %}`. */
export function withExamplesReversed(prompt: BoundPrompt): BoundPrompt {
  if (!prompt.examples) return prompt;
  const span = { start: 0, end: 0 };
  const value: Expression = {
    ...span,
    kind: 'slice',
    of: { ...span, kind: 'name', name: 'examples' },
    bounds: [undefined, undefined, { ...span, kind: 'literal', value: -1 }],
  };
  const set: TemplateNode = { kind: 'set', variable: 'examples', value };
  const template = prompt.template.flatMap<TemplateNode>((node) =>
    node.kind === 'message' ? [node, set] : node,
  );
  return { ...prompt, template: [set, ...template] };
}
