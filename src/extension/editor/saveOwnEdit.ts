import type * as vscode from 'vscode';

const beingSaved = new WeakSet<vscode.TextDocument>();

/** Saves an edit that Assay made. The editor reports that as a deliberate save, but it is no call to evaluate. */
export async function saveOwnEdit(document: vscode.TextDocument): Promise<void> {
  beingSaved.add(document);
  try {
    await document.save();
  } finally {
    beingSaved.delete(document);
  }
}

export const isOwnSave = (document: vscode.TextDocument): boolean => beingSaved.has(document);
