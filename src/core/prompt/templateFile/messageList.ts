import { inputError, warning, type Diagnostic } from '../../diagnostics';
import { quote, unknownName } from '../../names';
import { entriesOf, find, type Tree } from '../../settings/tree';
import type { Source } from '../../source';
import type { Role } from '../../template/messages';
import type { Contents } from './contents';
import type { PlacedPassage, Syntax } from './passages';
import { stringIn } from './strings';

// A list of messages, alone or as the `messages` of a request.

const roles = new Map<string, Role>([
  ['system', 'system'],
  ['developer', 'developer'],
  ['user', 'user'],
  ['human', 'user'],
  ['assistant', 'assistant'],
  ['ai', 'assistant'],
]);

/** The fields of a request that change its reply, each with the setting that does so here. */
const requestSettings = new Map([
  ['model', 'model'],
  ['temperature', 'answer.temperature'],
  ['seed', 'answer.seed'],
  ...['max_tokens', 'max_completion_tokens'].map((field) => [field, 'answer.maxTokens'] as const),
  ...['top_p', 'top_k', 'stop', 'response_format', 'tools', 'reasoning_effort', 'logit_bias'].map(
    (field) => [field, undefined] as const,
  ),
]);

const example = '{ "role": "user", "content": "…" }';

export function readMessageList(source: Source, tree: Tree, syntax: Syntax): Contents {
  const list = find(tree, ['messages']) ?? tree;
  if (list.kind !== 'list' || list.items.length === 0)
    throw inputError(
      list.keyPlace ?? list.place,
      `A JSON or YAML template must be a list of messages such as ${example}, a map with that list as "messages", or a LangChain prompt.`,
    );
  const warnings = unusedFieldsOf(tree);
  const passagesOf = (role: Role, content: Tree): PlacedPassage[] =>
    partsOf(source, content, warnings).map((part, i) => ({ ...part, syntax, ...(i === 0 && { role }) }));
  // Anthropic's requests have the system message beside the others.
  const system = find(tree, ['system']);
  const passages = [
    ...(system && system.kind !== 'null' ? passagesOf('system', system) : []),
    ...list.items.flatMap((message) => {
      const [role, content] = fieldsOf(message);
      for (const [key, { keyPlace, kind }] of entriesOf(message))
        if (!['role', 'content', 'cache_control'].includes(key) && kind !== 'null')
          warnings.push(
            warning(keyPlace, `Only a message's role and content are sent, and not ${quote(key)}.`),
          );
      return passagesOf(roleOf(role), content);
    }),
  ];
  return { source, passages, warnings };
}

/** LangChain also takes a pair, as in `["human", "{text}"]`. */
function fieldsOf(message: Tree): [role: Tree, content: Tree] {
  const isPair = message.kind === 'list' && message.items.length === 2;
  const [role, content] = isPair
    ? message.items
    : ['role', 'content'].map((key) => entriesOf(message).get(key));
  if (role && content) return [role, content];
  throw inputError(
    message.place,
    `This message has no ${role ? 'content' : 'role'}. Write it as ${example}.`,
  );
}

export function roleOf(node: Tree): Role {
  const name = 'text' in node ? node.text : '';
  const role = roles.get(name.toLowerCase());
  if (role) return role;
  const fault = `Assay cannot send a message with the role ${quote(name)}.`;
  throw inputError(node.place, ...unknownName(fault, name, [...roles.keys()], 'roles'));
}

function partsOf(source: Source, content: Tree, warnings: Diagnostic[]) {
  if (content.kind !== 'list' || content.items.length === 0)
    return [stringIn(source, content, "A message's content")];
  const parts = content.items.map((part) => {
    const type = find(part, ['type']);
    const text = part.kind === 'map' ? part.entries.get('text') : part;
    if (text && (!type || (type.kind === 'text' && /^(?:(?:input|output)_)?text$/.test(type.text))))
      return stringIn(source, text, 'A part of a message');
    throw inputError(
      part.place,
      'Assay sends only text, and this part is not { "type": "text", "text": "…" }.',
    );
  });
  if (parts.length > 1)
    warnings.push(
      warning(
        content.items[1]!.place,
        'These parts are sent as one text, with nothing between them. Some servers would put a line break there.',
      ),
    );
  return parts;
}

function unusedFieldsOf(request: Tree): Diagnostic[] {
  const unused = [...entriesOf(request)].filter(([key]) => requestSettings.has(key));
  if (unused.length === 0) return [];
  const names = unused.map(([key]) => requestSettings.get(key) ?? `model.request.${key}`);
  const message = `Only the messages are taken from this file, and not ${unused.map(([key]) => quote(key)).join(', ')}. Check that these settings say the same: ${names.join(', ')}.`;
  return [warning(unused[0]![1].keyPlace, message)];
}
