import * as vscode from 'vscode';

const key = 'huggingFaceToken';

export async function hubToken(secrets: vscode.SecretStorage): Promise<string | undefined> {
  return (await secrets.get(key)) ?? process.env.HF_TOKEN;
}

export async function setHubToken(secrets: vscode.SecretStorage): Promise<void> {
  const token = await vscode.window.showInputBox({
    title: 'Set Hugging Face Token',
    prompt:
      'For gated and private models. It is sent to Hugging Face only. Leave it empty to forget the stored one.',
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      /^[!-~]*$/.test(text.trim()) ? undefined : 'A token has no spaces or accented letters.',
  });
  if (token === undefined) return;
  await (token.trim() ? secrets.store(key, token.trim()) : secrets.delete(key));
}
