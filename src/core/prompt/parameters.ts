import type { Diagnostic, Place } from '../diagnostics';
import { find, type Tree } from '../settings/tree';
import { entriesIn } from '../template/values';
import { resolveDefault } from './inputs';

// What a Prompty file tells the application's model besides the messages, in the names of OpenAI's chat API.

export interface Parameter {
  value: unknown;
  /** As the file names it, such as "model.options.topP". */
  setting: string;
  place?: Place;
}

const wireNames = new Map(
  Object.entries({
    maxOutputTokens: 'max_tokens',
    maxTokens: 'max_tokens',
    max_completion_tokens: 'max_tokens',
    max_output_tokens: 'max_tokens',
    topP: 'top_p',
    topK: 'top_k',
    frequencyPenalty: 'frequency_penalty',
    presencePenalty: 'presence_penalty',
    stopSequences: 'stop',
    allowMultipleToolCalls: 'parallel_tool_calls',
    reasoningEffort: 'reasoning_effort',
    tools_choice: 'tool_choice',
  }),
);

// These change how a reply is delivered, and not what it says.
const aboutDelivery =
  /^(stream.*|n|user|logprobs|top_logprobs|extra_headers|timeout|model|store|metadata|additionalProperties)$/;
const neutralValues = new Map<string, unknown>(
  Object.entries({
    top_p: 1,
    frequency_penalty: 0,
    presence_penalty: 0,
    response_format: { type: 'text' },
    tool_choice: 'auto',
  }),
);

const at = (data: unknown, ...path: string[]) =>
  path.reduce((inner, key) => entriesIn(inner)?.get(key), data);
const isEmpty = (value: unknown) =>
  value === null || value === undefined || (Array.isArray(value) && value.length === 0);

/** By wire name, as they are written. Those that change nothing are left out. */
export function parametersOf(data: unknown, tree: Tree | undefined): Map<string, Parameter> {
  const parameters = new Map<string, Parameter>();
  const add = (name: string, path: string[], value = at(data, ...path)) => {
    const isNeutral = isEmpty(value) || JSON.stringify(value) === JSON.stringify(neutralValues.get(name));
    if (!isNeutral && !aboutDelivery.test(name))
      parameters.set(name, { value, setting: path.join('.'), place: find(tree, path)?.keyPlace });
  };
  for (const path of [
    ['model', 'parameters'],
    ['model', 'options'],
    ['model', 'options', 'additionalProperties'],
  ])
    for (const key of entriesIn(at(data, ...path))?.keys() ?? [])
      add(wireNames.get(key) ?? key, [...path, key]);
  add('tools', ['tools']);
  // In the first version, `outputs` only describes the reply. In the second it is a list, and a schema that holds it.
  const outputs = at(data, 'outputs');
  const properties = Array.isArray(outputs) ? outputs : at(outputs, 'properties');
  if (Array.isArray(properties) && properties.length)
    add('response_format', ['outputs'], {
      type: 'json_schema',
      json_schema: { name: 'structured_output', strict: true, schema: objectSchema(properties, true) },
    });
  return parameters;
}

/** A parameter's value with the files that it names read in, as a server takes it. Undefined for a tool that is no function. */
export function wireValue(name: string, { value }: Parameter, include: (path: string) => string): unknown {
  const resolved = plainJson(resolveDefault(value, include));
  if (name !== 'tools' || !Array.isArray(resolved)) return resolved;
  const tools = resolved.map(wireTool);
  return tools.includes(undefined) ? undefined : tools;
}

function plainJson(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(plainJson);
  const entries = entriesIn(data);
  return entries ? Object.fromEntries([...entries].map(([key, value]) => [key, plainJson(value)])) : data;
}

function wireTool(tool: unknown): unknown {
  if (at(tool, 'function')) return tool;
  if ((at(tool, 'kind') ?? at(tool, 'type') ?? 'function') !== 'function') return undefined;
  const [name, description, strict, given] = ['name', 'description', 'strict', 'parameters'].map((key) =>
    at(tool, key),
  );
  const properties = Array.isArray(given) ? given : at(given, 'properties');
  const parameters = Array.isArray(properties) ? objectSchema(properties, strict === true) : given;
  return { type: 'function', function: { name, description, parameters, strict } };
}

function objectSchema(properties: unknown[], isStrict: boolean): object {
  const nameOf = (property: unknown) => String(at(property, 'name'));
  return {
    type: 'object',
    properties: Object.fromEntries(
      properties.map((property) => [nameOf(property), schemaOf(property, isStrict)]),
    ),
    required: properties.filter((property) => isStrict || at(property, 'required') === true).map(nameOf),
    ...(isStrict && { additionalProperties: false }),
  };
}

function schemaOf(property: unknown, isStrict: boolean): object {
  const [kind = 'string', description, choices, items, inner] = [
    'kind',
    'description',
    'enumValues',
    'items',
    'properties',
  ].map((key) => at(property, key));
  return {
    type: kind === 'float' ? 'number' : kind,
    description,
    enum: choices,
    items: kind === 'array' ? schemaOf(items, isStrict) : undefined,
    ...(kind === 'object' && objectSchema(Array.isArray(inner) ? inner : [], isStrict)),
  };
}

/** A Prompty file's own parameters, as far as Assay's settings do not replace them. */
export interface OwnParameters {
  temperature?: number;
  maxTokens?: number;
  /** For a server. */
  request: Record<string, unknown>;
  /** What would change the application's replies, and cannot be done here. */
  problems: Diagnostic[];
}
