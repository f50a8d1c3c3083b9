import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RunStore } from '../../src/node/store/runStore';
import { makeCertificate } from '../support/certificate';
import { startMockHub } from '../support/mockHub';
import { startMockServer } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { scratchFolder } from '../support/scratch';
import { dataOf, rightly } from '../support/served';
import { hasCodeServer, packagedVsix, startEditor, type Editor } from './codeServer';

describe.skipIf(!hasCodeServer())('the installed VSIX asks before it sends or downloads', () => {
  let editor: Editor;
  let folder: string;
  let hub: Awaited<ReturnType<typeof startMockHub>>;
  let plain: Awaited<ReturnType<typeof startMockServer>>;
  let secure: typeof plain;
  const panel = () => editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  const click = (name: string) => panel().getByRole('button', { name, exact: true }).click();
  const evaluate = async (file: string) => {
    await editor.showOnly(file);
    await editor.page.locator('.codelens-decoration a:visible', { hasText: 'Evaluate Prompt' }).click();
  };
  const answer = (hasText: string | RegExp, name: string) =>
    editor.page.getByRole('dialog').filter({ hasText }).getByRole('button', { name, exact: true }).click();
  const weights = () => hub.downloads.filter((name) => name.includes('.safetensors'));

  beforeAll(async () => {
    const certificate = makeCertificate();
    hub = await startMockHub(referenceModel('llama'));
    plain = await startMockServer(({ said }) => rightly(said));
    secure = await startMockServer(({ said }) => rightly(said), certificate);
    const on = (url: string, data = 'data.csv') =>
      promptText(`data: ${data}`, undefined, `{ id: m, url: "${url}" }`);
    const outside = path.join(scratchFolder({ 'outside.csv': dataOf(6) }), 'outside.csv');
    const slowly = 'data: many.csv\nanswer: { maxTokens: 40 }';
    folder = scratchFolder({
      'data.csv': dataOf(4),
      'many.csv': dataOf(20_000),
      // The mock's own address, in a spelling that Assay does not take for loopback.
      'remote.prompty': on(plain.url.replace('127.0.0.1', '[::ffff:7f00:1]')),
      'outside.prompty': on(secure.url, outside),
      'unknown.prompty': promptText(undefined, undefined, 'test/tinny'),
      'local.prompty': promptText(undefined, undefined, 'test/tiny'),
      'long.prompty': promptText(slowly, undefined, 'test/tiny'),
    });
    const env = {
      HF_ENDPOINT: hub.endpoint,
      HF_HOME: scratchFolder(),
      HF_HUB_CACHE: undefined,
      HF_HUB_OFFLINE: undefined,
      HF_TOKEN: undefined,
      NODE_EXTRA_CA_CERTS: certificate.file,
    };
    editor = await startEditor({ vsix: packagedVsix(), env });
    await editor.open(folder);
    return async () => {
      for (const server of [hub, plain, secure]) server.close();
      await editor.close();
    };
  });

  afterAll(async () => {
    mkdirSync(path.join(__dirname, 'output'), { recursive: true });
    await editor.page.screenshot({ path: path.join(__dirname, 'output', 'dialogs.png') });
  });

  test('a remote server gets rows once the user agrees, and "always" is not asked again', async () => {
    await evaluate('remote.prompty');
    await answer(/Send rows to http:[^]*not encrypted/, 'Cancel');
    await panel().getByText('Nothing was sent').waitFor();
    expect(plain.requests).toEqual([]);
    await click('Evaluate Again');
    await answer('Send rows to', 'Always Send from This Workspace');
    await panel().getByText('4 rows read, 4 evaluated').waitFor();
    await editor.command('Assay: Evaluate Without Cache');
    await expect.poll(() => plain.requests.length, { timeout: 60_000 }).toBe(8);
  });

  test('a file outside the workspace goes to a server, here over HTTPS, only if the user agrees', async () => {
    await evaluate('outside.prompty');
    await answer(/from outside the workspace[^]*outside\.csv/, 'Cancel');
    await panel().getByText('Nothing was sent').waitFor();
    expect(secure.requests).toEqual([]);
    await click('Evaluate Again');
    await answer('from outside the workspace', 'Send');
    await panel().getByText('6 rows read, 6 evaluated').waitFor();
    expect(secure.requests).toHaveLength(6);
  });

  test('an unknown model and a gated one are told apart', async () => {
    await evaluate('unknown.prompty');
    await panel().getByText('Unknown model').waitFor();
    hub.gate = 'secret';
    await evaluate('local.prompty');
    await panel().getByText('test/tiny is a gated model').waitFor();
    hub.gate = undefined;
  });

  test('weights are downloaded only after the user has seen their size and agreed', async () => {
    await click('Evaluate Again');
    await answer(/test\/tiny is a download of \d+ kB/, 'Cancel');
    await panel().getByText('was not downloaded').waitFor();
    expect(weights()).toEqual([]);
    await click('Evaluate Again');
    await answer('is a download of', 'Download');
    await panel().getByText('4 rows read, 4 evaluated').waitFor();
    expect(weights()).toHaveLength(1);
  });

  test('a local model can be cancelled, keeps its finished rows, and works afterwards', async () => {
    await evaluate('long.prompty');
    await panel()
      .getByText(/\d of 20,000 rows/)
      .waitFor();
    await click('Cancel');
    await panel().getByText('This run was cancelled').waitFor();
    const { ending } = (await new RunStore(path.join(folder, '.assay')).list()).runs[0]!;
    expect(ending).toMatchObject({ status: 'cancelled' });
    expect(ending!.headline.rows).toBeGreaterThan(0);
    await editor.command('Assay: Evaluate Sample');
    await panel().getByText('outside the sample, 50 evaluated').waitFor();
  });
});
