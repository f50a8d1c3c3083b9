import { readdir } from 'node:fs/promises';
import * as vscode from 'vscode';
import { completionsAt } from '../../core/authoring/completions';
import { mayBePath, settingAt, valueKindOf } from '../../core/authoring/draft';
import { bytes } from '../../core/format';
import { isPromptFile } from '../../core/prompt/prompty';
import { scalarText } from '../../core/settings/yamlText';
import type { Splice } from '../../core/source';
import { diskPaths } from '../../node/paths';
import { isDataset } from '../editor/chooseDataset';
import type { Checker } from './checker';
import { rangeIn, spotAt, type Spot } from './drafts';
import { documentationOf } from './hover';

const Kind = vscode.CompletionItemKind;
const kinds = {
  setting: Kind.Property,
  choice: Kind.Value,
  column: Kind.Field,
  label: Kind.EnumMember,
  variable: Kind.Variable,
  filter: Kind.Function,
  keyword: Kind.Keyword,
};
const suggestAgain = { title: 'Suggest', command: 'editor.action.triggerSuggest' };

interface Offer {
  name: string;
  description?: string;
  kind: vscode.CompletionItemKind;
  documentation?: string | vscode.MarkdownString;
  /** By default, the name replaces what is at the cursor. */
  edit?: Splice;
  /** Choosing it leads to another choice. */
  opensMore?: boolean;
}

export async function completeAt(
  document: vscode.TextDocument,
  position: vscode.Position,
  checker: Checker,
): Promise<vscode.CompletionItem[]> {
  const spot = await spotAt(document, position, checker);
  if (!spot) return [];
  const { draft, cursor, facts } = spot;
  const words = completionsAt(draft, cursor, facts).map((word): Offer => ({
    name: word.name,
    description: word.column?.isGold ? 'gold' : word.column?.values[0]?.[0].replace(/\s+/g, ' ').slice(0, 30),
    kind: kinds[word.kind],
    documentation: documentationOf(word),
    edit: word.edit,
    opensMore: word.opensValue,
  }));
  return [...words, ...(await namesAt(spot))].map(
    ({ name, description, kind, documentation, edit, opensMore }, i) => {
      const range = rangeIn(draft, edit ?? cursor);
      // What is typed is matched against an item from its range's start, where there may be a dot or a quote.
      const lead = /^[."']?/.exec(document.getText(range))![0];
      return Object.assign(new vscode.CompletionItem({ label: name, description }, kind), {
        range,
        documentation,
        insertText: edit?.text ?? scalarText(name),
        filterText: name.startsWith(lead) ? name : lead + name,
        sortText: String(i).padStart(5, '0'),
        command: opensMore ? suggestAgain : undefined,
      });
    },
  );
}

async function namesAt({ draft, cursor }: Spot): Promise<Offer[]> {
  const kind = cursor.in === 'value' ? valueKindOf(settingAt(draft, cursor.path) ?? []) : undefined;
  if (kind === 'model' && !/^[./~]/.test(cursor.typed)) return models();
  if (!mayBePath(kind)) return [];
  const folder = cursor.typed.replace(/[^\\/]*$/, '');
  const entries = await readdir(diskPaths('').resolve(folder, draft.source.file), {
    withFileTypes: true,
  }).catch(() => []);
  const fits = {
    dataset: (name: string) => isDataset(vscode.Uri.file(name)),
    prompt: isPromptFile,
    template: (name: string) => !isPromptFile(name),
    model: () => false,
  }[kind];
  return entries
    .filter((entry) => !/^(\.|node_modules$)/.test(entry.name) && (entry.isDirectory() || fits(entry.name)))
    .sort((a, b) => Number(a.isDirectory()) - Number(b.isDirectory()))
    .map((entry) =>
      entry.isDirectory()
        ? { name: `${folder}${entry.name}/`, kind: Kind.Folder, opensMore: true }
        : { name: folder + entry.name, kind: Kind.File },
    );
}

async function models(): Promise<Offer[]> {
  const { knownModels } = await import('../models/chooseModel');
  const { stored, offered } = await knownModels();
  const item = (name: string, description: string, documentation?: string) => ({
    name,
    description,
    documentation,
    kind: Kind.Module,
  });
  return [
    ...stored.filter(({ builds }) => builds.length).map(({ id }) => item(id, 'on this machine')),
    ...stored.flatMap(({ id, quantizations }) =>
      quantizations.map((tag) => item(`${id}:${tag}`, 'on this machine')),
    ),
    ...offered.map(({ id, downloadBytes, note, fit }) => item(id, bytes(downloadBytes), `${note}; ${fit}`)),
  ];
}
