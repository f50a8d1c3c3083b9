import { entriesOf, find, type Path, type Tree } from '../settings/tree';
import { withValueAt } from '../settings/yamlEdit';
import { sourceOf, spanOf, spliced, type Source, type Span } from '../source';
import { frontMatterIn, parsePrompt } from './prompty';
import { withFrontMatter } from './settingEdit';

// Other Prompty tools let a file hold the key to a server. Assay never uses it, and never copies it anywhere.

export const hiddenKey = '"(hidden)"';

const secretName =
  /(?:^|[_-]|(?<=[a-z])(?=[A-Z]))(?:[Kk]ey|KEY|[Ss]ecret|[Pp]assword|[Tt]oken|[Cc]redentials?|[Aa]uthorization)$|^api-?key$/;

/** Whether a field's name says that it holds a key, a token or a password. */
export const isSecretName = (name: string): boolean => secretName.test(name) || /^api_?key$/i.test(name);

// These hold the user's own names, among which "key" or "token" is an ordinary word.
const ownNames = ['inputs', 'outputs', 'sample', 'metadata', 'properties', 'response_format'];
// Any header may carry a key, under a name of its service's own.
const holdsHeaders = /headers$/i;
const inAddress =
  /(?:^|;) *\w*(?:key|password|pwd|secret|signature)=|:\/\/[^/\s@]+:[^/\s@]+@|[?&][\w-]*(?:key|token|secret|sig|code)=/i;
const plainReference = /^\$\{\w+:[^:]*\}$/;

interface Secret extends Span {
  path: Path;
}

export function secretsIn(source: Source, tree: Tree | undefined, path: Path = []): Secret[] {
  if (tree?.kind === 'list') return tree.items.flatMap((item, i) => secretsIn(source, item, [...path, i]));
  if (tree?.kind === 'text') {
    const isSecret =
      (isSecretName(String(path.at(-1))) ||
        holdsHeaders.test(String(path.at(-2))) ||
        inAddress.test(tree.text)) &&
      !plainReference.test(tree.text);
    if (!isSecret) return [];
    const { start, end } = spanOf(source, tree.place!);
    return [{ path, start, end: start + source.text.slice(start, end).trimEnd().length }];
  }
  return [...entriesOf(tree)].flatMap(([key, inner]) =>
    ownNames.includes(key) ? [] : secretsIn(source, inner, [...path, key]),
  );
}

function read(text: string) {
  const { source, frontMatter } = parsePrompt('', text).prompt;
  // An alias stands for its anchor's text, so two paths can have one place.
  const secrets = [...new Map(secretsIn(source, frontMatter).map((one) => [one.start, one])).values()];
  return { source, frontMatter, secrets: secrets.sort((a, b) => b.start - a.start) };
}

const mayHaveSecret =
  /key|secret|password|token(?!s)|credential|authorization|headers|pwd=|signature=|@|sig=|code=/i;
const inComment = /(#.*?\b(?:api[_-]?key|secret|password)["']? *[:=] *)(?!\$\{|"\(hidden\)")\S.*/gi;

/** A prompt's text, with `placeholder` for each key that is written in its front matter. */
export function withoutSecrets(saved: string, placeholder = hiddenKey): string {
  const { text } = sourceOf('', saved);
  const yaml = frontMatterIn(text);
  if (!yaml || !mayHaveSecret.test(text.slice(0, yaml.end))) return text;
  const hidden = read(text).secrets.reduce(
    (all, secret) => spliced(all, { ...secret, text: placeholder }),
    text,
  );
  const end = yaml.end + hidden.length - text.length;
  return hidden.slice(0, end).replace(inComment, (_, lead: string) => lead + placeholder) + hidden.slice(end);
}

/** A run's prompt, to be written over the file's `current` text, with the keys that the file has. */
export function withSecretsOf(current: string, stored: string): string {
  const { source: from, secrets } = read(current);
  return secrets.reduce((text, { path, start, end }) => {
    const { source, frontMatter } = read(text);
    const [key, node] = [from.text.slice(start, end), find(frontMatter, path)];
    if (node?.kind === 'text') return spliced(text, { ...spanOf(source, node.place!), text: key });
    const withKey = () => withFrontMatter('', text, (yaml) => withValueAt(yaml, path, key));
    // Only beside the rest of its connection, or a model's name would turn into a map without one.
    const holder = find(frontMatter, path.slice(0, -1));
    if (holder?.kind === 'map') return withKey();
    const canHold =
      frontMatter?.kind === 'map' &&
      path.every(
        (part, i) =>
          typeof part === 'string' && (find(frontMatter, path.slice(0, i))?.kind ?? 'map') === 'map',
      );
    return canHold ? withKey() : text;
  }, stored);
}
