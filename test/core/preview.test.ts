import path from 'node:path';
import { expect, test } from 'vitest';
import { findRow, type RowAddress } from '../../src/core/authoring/findRow';
import { previewOf, tryRow } from '../../src/core/authoring/preview';
import { evaluate } from '../../src/core/runner/evaluate';
import { messagesOf } from '../../src/core/runs/run';
import { diskFiles } from '../../src/node/files';
import { modelLocations } from '../../src/node/models/locations';
import { tokenCounter } from '../../src/node/models/tokenizers';
import { RunStore } from '../../src/node/store/runStore';
import { startMockServer } from '../support/mockServer';
import { planned, promptText } from '../support/prompts';
import { referenceModel } from '../support/reference';
import { quietly, servicesIn, testEngine } from '../support/services';

async function opened(text: string, data?: string) {
  const { plans, folder } = await planned({ prompt: text, data });
  const input = { file: path.join(folder, 'p.prompty'), text, overrides: [] };
  const services = servicesIn(new RunStore(path.join(folder, '.assay')));
  return {
    plan: plans[0]!,
    services,
    find: (choice: RowAddress) => findRow({ input, choice }, diskFiles(folder)),
  };
}

const uncounted = () => Promise.resolve(undefined);

test('values are marked, and so is the part that all rows share', async () => {
  const { find } = await opened(
    promptText(undefined, 'system:\nOne of {{ labels | join("/") }}.\nuser:\nSay: {{ text }}?'),
    'text,label\nuser:,good\nuser two,bad\nuse,\n',
  );
  const preview = await previewOf(await find({ number: 1 }), uncounted);
  expect(preview.turns.map(({ stretches }) => stretches)).toEqual([
    [
      { text: 'One of ', isShared: true },
      { text: 'bad/good', from: 'labels | join("/")', isShared: true },
      { text: '.', isShared: true },
    ],
    [
      { text: 'Say: ', isShared: true },
      { text: 'user:', from: 'text', isShared: false },
      { text: '?', isShared: false },
    ],
  ]);
  expect(preview).toMatchObject({ line: 2, total: 3, gold: 'good', isEvaluated: true });
  expect(preview.tokens.room).toBeUndefined();
  expect(await find({ number: 99 })).toMatchObject({ number: 3, gold: undefined, isEvaluated: false });
});

test("a row's token count is the one that fails it in a run", async () => {
  const data = `text,label\nshort,good\n${'long words '.repeat(3000)},bad\n`;
  const { plan, services, find } = await opened(
    promptText(undefined, undefined, referenceModel('llama')),
    data,
  );
  const { tokens } = await previewOf(
    await find({ number: 2 }),
    tokenCounter(testEngine(), modelLocations({})),
  );
  const failed = (await evaluate(plan, services, quietly)).rows.find(({ line }) => line === 3)!.answer;
  const [all, room] = [tokens.all, tokens.room!].map((amount) => amount.toLocaleString('en-US'));
  expect(failed).toEqual({
    kind: 'failed',
    reason: expect.stringContaining(`has ${all!} tokens, and the model has room for ${room!}.`) as string,
  });
});

test('trying a row streams its reply, and a run then takes that from the cache', async () => {
  const { plan, services, find } = await opened(
    promptText('data: data.csv\nanswer: { maxTokens: 6 }', undefined, referenceModel('llama')),
  );
  const written: string[] = [];
  const trial = await tryRow(await find({ number: 2 }), services, {
    ...quietly,
    onText: ([text]) => written.push(text!),
  });
  expect(written.length).toBe(6);
  expect(written.at(-1)).toBe(trial.replies[0]!.text);
  expect(
    (await evaluate(plan, services, quietly)).rows.filter(({ cached }) => cached).map(({ line }) => line),
  ).toEqual([3]);
});

test.each([true, false])('a server streams too, or is asked again plainly (streams: %s)', async (streams) => {
  const server = await startMockServer(({ body }, response) => {
    if (!body.stream || !streams) return 'It is good';
    const chunk = (content: string, end: string | null) =>
      `data: ${JSON.stringify({ choices: [{ index: 0, delta: { role: 'assistant', content }, finish_reason: end }] })}\n\n`;
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(`${chunk('It is', null)}${chunk(' good', 'stop')}data: [DONE]\n\n`);
    return undefined;
  });
  const { services, find } = await opened(
    promptText(undefined, undefined, `{ id: m, url: "${server.url}" }`),
  );
  const written: string[] = [];
  const trial = await tryRow(await find({ number: 1 }), services, {
    ...quietly,
    onText: ([text]) => written.push(text!),
  });
  server.close();
  expect([trial.predicted, written]).toEqual(['good', streams ? ['It is', 'It is good'] : []]);
});

test('a row of a list is shown with the rows that a run puts it with', async () => {
  const server = await startMockServer(() => '["good", "good"]');
  const body = 'user:\n{% for item in rows %}{{ item.text }};{% endfor %}';
  const { plan, services, find } = await opened(
    promptText('data: data.csv\nanswer: { rowsPerRequest: 2 }', body, `{ id: m, url: "${server.url}" }`),
  );
  const run = await evaluate(plan, services, quietly);
  server.close();
  for (const row of run.rows) {
    const { turns } = await previewOf(await find({ number: 1, id: row.id }), uncounted);
    expect(turns[0]!.stretches.map(({ text }) => text).join('')).toBe(messagesOf(row)[0]!.content);
  }
  expect(run.rows.length).toBe(4);
});
