import * as vscode from 'vscode';
import { hubTokenIn } from '../../node/models/locations';

const name = 'huggingFaceToken';

export async function hubToken(secrets: vscode.SecretStorage): Promise<string | undefined> {
  return (await secrets.get(name)) ?? hubTokenIn(process.env);
}

export function setHubToken(secrets: vscode.SecretStorage): Promise<void> {
  return askForSecret(
    secrets,
    name,
    'Set Hugging Face Token',
    'The token is for gated and private models. It is sent to Hugging Face only.',
  );
}

export async function askForSecret(
  secrets: vscode.SecretStorage,
  key: string,
  title: string,
  purpose: string,
): Promise<void> {
  const secret = await vscode.window.showInputBox({
    title,
    prompt: `${purpose} Leave it empty to forget the stored one.`,
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[!-~]*$/.test(text.trim()) ? undefined : 'It must not contain spaces or accented letters.',
  });
  if (secret === undefined) return;
  await (secret.trim() ? secrets.store(key, secret.trim()) : secrets.delete(key));
}
