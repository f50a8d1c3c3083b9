import path from 'node:path';
import * as vscode from 'vscode';
import { inputError } from '../../core/diagnostics';
import { originOf } from '../../core/settings/origins';
import { isHuggingFace, keyFromEnvironment, type ServerAccess } from '../../node/servers/access';
import { filesOutside } from '../../node/workspace';
import { askForSecret, hubToken } from '../models/hubToken';
import { isPromptOrStudy } from '../editor/workspace';

const allowedKey = 'allowedOrigins';
const allowedFilesKey = 'allowedFiles';
const wellKnown = ['https://api.openai.com', 'https://router.huggingface.co'];

const secretName = (origin: string) => `apiKey ${origin}`;

/** Keys in secret storage, one for each origin, and the origins that this workspace's rows may go to. */
export class EditorAccess implements ServerAccess {
  private lastOrigin: string | undefined;

  constructor(private readonly context: Pick<vscode.ExtensionContext, 'secrets' | 'workspaceState'>) {}

  async keyFor(origin: string): Promise<string | undefined> {
    const { secrets } = this.context;
    this.lastOrigin = origin;
    const stored =
      (await secrets.get(secretName(origin))) ??
      (isHuggingFace(origin) ? await hubToken(secrets) : undefined);
    return stored ?? keyFromEnvironment(origin, process.env);
  }

  hasConsent(origin: string): boolean {
    return this.context.workspaceState.get<string[]>(allowedKey, []).includes(origin);
  }

  async requireConsent(origin: string): Promise<void> {
    const { workspaceState } = this.context;
    const allowed = workspaceState.get<string[]>(allowedKey, []);
    if (allowed.includes(origin)) return;
    const [once, always] = ['Send', 'Always Send from This Workspace'];
    const unencrypted = origin.startsWith('http:') ? ' The connection is not encrypted.' : '';
    const detail = `The prompt names this server. Your rows and examples will leave this machine.${unencrypted}`;
    const choice = await vscode.window.showWarningMessage(
      `Send rows to ${origin}?`,
      { modal: true, detail },
      once,
      always,
    );
    if (!choice)
      throw inputError(
        undefined,
        `Nothing was sent to ${origin}. To send your rows, try again and choose Send.`,
      );
    if (choice === always) await workspaceState.update(allowedKey, [...allowed, origin]);
  }

  async requireFileConsent(files: string[], origin: string): Promise<void> {
    const { workspaceState } = this.context;
    const allowed = workspaceState.get<string[]>(allowedFilesKey, []);
    // With no folder open, a prompt's own folder is its workspace.
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
    const beside = vscode.workspace.textDocuments
      .filter(isPromptOrStudy)
      .map(({ uri }) => path.dirname(uri.fsPath));
    const outside = filesOutside([...folders, ...beside, ...allowed], [...new Set(files)]);
    if (outside.length === 0) return;
    const [once, always] = ['Send', 'Always Send from These Files'];
    const choice = await vscode.window.showWarningMessage(
      `Send text from outside the workspace to ${origin}?`,
      { modal: true, detail: `The prompt reads ${outside.join(' and ')}.` },
      once,
      always,
    );
    if (!choice)
      throw inputError(
        undefined,
        `Nothing was sent to ${origin}. To send your rows, try again and choose Send.`,
      );
    if (choice === always) await workspaceState.update(allowedFilesKey, [...allowed, ...outside]);
  }

  async forgetConsent(): Promise<void> {
    await this.context.workspaceState.update(allowedFilesKey, undefined);
    await this.context.workspaceState.update(allowedKey, undefined);
    vscode.window.setStatusBarMessage('Assay will ask again before it sends rows to a server.', 5000);
  }

  /** The user chooses the origin, and sees it again while typing the key. */
  async setKey(): Promise<void> {
    const title = 'Set API Key';
    const other = 'Another Server…';
    const known = new Set(
      [this.lastOrigin ?? [], this.context.workspaceState.get<string[]>(allowedKey, []), wellKnown].flat(),
    );
    const picked = await vscode.window.showQuickPick([...known, other], {
      title,
      placeHolder: 'Which server is the key for?',
    });
    const validateInput = (text: string) =>
      originOf(text.trim()) ? undefined : 'An address starts with https:// or http://.';
    const address =
      picked === other
        ? await vscode.window.showInputBox({ title, placeHolder: 'https://example.com', validateInput })
        : picked;
    const origin = originOf(address?.trim() ?? '');
    if (origin)
      await askForSecret(this.context.secrets, secretName(origin), title, `It is sent to ${origin} only.`);
  }
}
