import { readdir } from 'node:fs/promises';
import path from 'node:path';
import * as vscode from 'vscode';
import { completionsAt } from '../../core/authoring/completions';
import { settingAt, valueKindOf } from '../../core/authoring/draft';
import { bytes } from '../../core/format';
import { isPromptFile } from '../../core/prompt/prompty';
import { scalarText } from '../../core/settings/yamlText';
import { isDataset } from '../data/chooseDataset';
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

export async function completeAt(
  document: vscode.TextDocument,
  position: vscode.Position,
  checker: Checker,
): Promise<vscode.CompletionItem[]> {
  const spot = await spotAt(document, position, checker);
  if (!spot) return [];
  const { draft, cursor, facts } = spot;
  const words = completionsAt(draft, cursor, facts).map((word): vscode.CompletionItem => ({
    label: {
      label: word.name,
      description: word.column?.isGold
        ? 'gold'
        : word.column?.values[0]?.[0].replace(/\s+/g, ' ').slice(0, 30),
    },
    kind: kinds[word.kind],
    documentation: documentationOf(word),
    insertText: word.edit.text,
    range: rangeIn(draft, word.edit),
    command: word.opensValue ? suggestAgain : undefined,
  }));
  return [...words, ...(await namesAt(spot))].map((item, i) => {
    const range = (item.range as vscode.Range | undefined) ?? rangeIn(draft, cursor);
    // What is typed is matched against an item from its range's start, where there may be a dot or a quote.
    const lead = /^[."']?/.exec(document.getText(range))![0];
    const name = typeof item.label === 'string' ? item.label : item.label.label;
    return {
      ...item,
      range,
      filterText: lead + (item.filterText ?? name),
      sortText: String(i).padStart(5, '0'),
    };
  });
}

async function namesAt({ draft, cursor }: Spot): Promise<vscode.CompletionItem[]> {
  const kind = cursor.in === 'value' ? valueKindOf(settingAt(draft, cursor.path) ?? []) : undefined;
  if (kind === 'model' && !/^[./~]/.test(cursor.typed)) return models();
  if (kind !== 'dataset' && kind !== 'prompt' && kind !== 'model') return [];
  const folder = cursor.typed.slice(0, cursor.typed.lastIndexOf('/') + 1);
  const entries = await readdir(path.resolve(path.dirname(draft.source.file), folder), {
    withFileTypes: true,
  }).catch(() => []);
  const fits = {
    dataset: (name: string) => isDataset(vscode.Uri.file(name)),
    prompt: isPromptFile,
    model: () => false,
  }[kind];
  return entries
    .filter((entry) => !/^(\.|node_modules$)/.test(entry.name) && (entry.isDirectory() || fits(entry.name)))
    .sort((a, b) => Number(a.isDirectory()) - Number(b.isDirectory()))
    .map((entry) => {
      const label = entry.name + (entry.isDirectory() ? '/' : '');
      const look = entry.isDirectory() ? { kind: Kind.Folder, command: suggestAgain } : { kind: Kind.File };
      return { label, ...look, filterText: folder + label, insertText: scalarText(folder + label) };
    });
}

async function models(): Promise<vscode.CompletionItem[]> {
  const { knownModels } = await import('../models/chooseModel');
  const { stored, offered } = await knownModels();
  const item = (id: string, description: string, detail?: string) => ({
    label: { label: id, description },
    detail,
    kind: Kind.Module,
    insertText: scalarText(id),
  });
  return [
    ...stored.filter(({ builds }) => builds.length).map(({ id }) => item(id, 'on this machine')),
    ...offered.map(({ id, downloadBytes, note, fit }) => item(id, bytes(downloadBytes), `${note}; ${fit}`)),
  ];
}
