import { expect, onTestFinished, test } from 'vitest';
import { makeCertificate } from '../support/certificate';
import { assay, evalJson } from '../support/cli';
import { startMockServer } from '../support/mockServer';
import { promptText } from '../support/prompts';
import { scratchFolder } from '../support/scratch';
import { dataOf, rightly } from '../support/served';

async function setUp(name?: string) {
  const certificate = makeCertificate(name);
  const mock = await startMockServer(({ said }) => rightly(said), certificate);
  onTestFinished(() => mock.close());
  const prompt = promptText(undefined, undefined, `{ id: m, url: "${mock.url}" }`);
  const folder = scratchFolder({ 'p.prompty': prompt, 'data.csv': dataOf(4) });
  const key = { ASSAY_API_KEY: 'the-key', ASSAY_API_ORIGIN: mock.origin };
  return { mock, folder, key, trust: { NODE_EXTRA_CA_CERTS: certificate.file } };
}

test('a server is asked over HTTPS once its certificate is trusted, and gets neither rows nor key before', async () => {
  const { mock, folder, key, trust } = await setUp();
  const refused = await assay(folder, ['eval', 'p.prompty'], key);
  expect([refused.status, mock.requests]).toEqual([3, []]);
  expect(refused.stderr).toMatch(/certificate of https:.* is not trusted .*NODE_EXTRA_CA_CERTS/);
  expect(await evalJson(folder, [], { ...key, ...trust })).toMatchObject({ rows: 4, accuracy: 1 });
  expect(mock.requests[0]!.headers.authorization).toBe('Bearer the-key');
});

test("a trusted certificate with another server's name is refused", async () => {
  const { mock, folder, trust } = await setUp('DNS:other.invalid');
  expect((await assay(folder, ['eval', 'p.prompty'], trust)).stderr).toContain('is not trusted');
  expect(mock.requests).toEqual([]);
});
