import { createHash, randomBytes } from 'node:crypto';
import * as vscode from 'vscode';

// The toolkit adds an empty style element, and fills it through the CSS object model.
const emptyStyle = `'sha256-${createHash('sha256').digest('base64')}'`;

export function loadPage(panel: vscode.WebviewPanel, extensionUri: vscode.Uri): void {
  const bundles = vscode.Uri.joinPath(extensionUri, 'dist');
  panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
  panel.webview.options = { enableScripts: true, localResourceRoots: [bundles] };
  panel.webview.html = pageHtml(panel.webview, bundles);
}

/** Where to open a file so that the panel stays in sight. */
export function besidePanel({ viewColumn }: vscode.WebviewPanel): vscode.ViewColumn {
  return viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
}

function pageHtml(webview: vscode.Webview, bundles: vscode.Uri): string {
  const nonce = randomBytes(16).toString('base64');
  const uri = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(bundles, name)).toString();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource} ${emptyStyle}; script-src 'nonce-${nonce}'" />
    <link rel="stylesheet" href="${uri('webview.css')}" />
    <title>Assay</title>
  </head>
  <body><script nonce="${nonce}" src="${uri('webview.js')}"></script></body>
</html>`;
}
