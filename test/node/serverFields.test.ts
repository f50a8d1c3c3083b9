import { expect, test } from 'vitest';
import { refuse } from '../support/mockServer';
import { planOf, promptText } from '../support/prompts';
import { served } from '../support/served';

const data = 'text,team,stars,tags,order\nnice,sales,1,a;b,X1\npoor,tech,2,[],\n';
const prompt = promptText(
  'data: data.csv\nfields: { why: { label: [] }, team: {}, stars: { task: graded }, tags: { task: multiple }, order: { task: text } }',
);
const reply = '{"why": "so", "team": "sales", "stars": 1, "tags": ["b", "a"], "order": "x1"}';

test("a server is sent the fields' JSON schema, in their order", async () => {
  const { mock, run } = await served(() => reply, { prompt, data });
  expect((await run()).figures).toMatchObject({ right: 1, validJson: 1 });
  const properties = {
    why: { type: ['string', 'null'] },
    team: { type: 'string', enum: ['sales', 'tech'] },
    stars: { type: 'number', enum: [1, 2] },
    tags: { type: 'array', items: { type: 'string', enum: ['a', 'b'] } },
    order: { type: ['string', 'null'] },
  };
  const schema = {
    type: 'object',
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  };
  const sent = mock.requests[0]!.body.response_format;
  expect(sent).toMatchObject({ type: 'json_schema', json_schema: { strict: true, schema } });
  expect(JSON.stringify(sent)).toContain(JSON.stringify(properties));
});

test('a server that refuses the schema is asked without it, and other fields are asked anew', async () => {
  const { mock, run } = await served(
    ({ body }, response) =>
      body.response_format ? refuse(response, 400, 'response_format is not supported') : `Here: ${reply}`,
    { prompt, data, set: ['model.concurrency=1'] },
  );
  expect((await run()).figures).toMatchObject({ right: 1, failed: 0, validJson: 0 });
  expect(mock.requests.slice(-2).map(({ body }) => 'response_format' in body)).toEqual([false, false]);
  expect(await run()).toMatchObject({ computed: 0 });
  expect(await run(['fields.team.labels=[sales, tech, legal]'])).toMatchObject({ computed: 2 });
});

test('labels that mix numbers and truth values have a schema that allows each', async () => {
  const { mock, run } = await served(() => '{"team": 1}', {
    prompt: promptText('data: data.csv\nfields: { team: {} }'),
    data: 'text,team\nx,1\ny,true\n',
  });
  await run();
  const format = mock.requests[0]!.body.response_format as {
    json_schema: { schema: { properties: { team: { type: string | string[]; enum: unknown[] } } } };
  };
  const { type, enum: values } = format.json_schema.schema.properties.team;
  for (const value of values) expect([type].flat()).toContain(typeof value);
});

const properties = {
  why: { type: 'string' },
  team: { type: 'string', enum: ['tech', 'sales', 'legal'] },
  tags: { type: 'array', items: { type: 'string', enum: ['a', 'b'] } },
  order: { anyOf: [{ type: 'string' }, { type: 'null' }] },
};
const formatOf = (own: object) => ({
  type: 'json_schema',
  json_schema: { name: 'ticket', schema: { type: 'object', properties: own } },
});
const withFormat = (own: object, settings = 'data: data.csv') =>
  promptText(
    settings,
    undefined,
    `{ id: some/model, parameters: { response_format: ${JSON.stringify(formatOf(own))} } }`,
  );
const fieldsOf = async (text: string) =>
  (await planOf({ prompt: text, data })).header.fields?.map(
    ({ name, task, labels, columns }) =>
      `${name}: ${task} [${labels.map((label) => label.name).join()}] in [${columns.join()}]`,
  );
const [why, team, tags, order] = [
  'why: text [] in []',
  'team: single [tech,sales,legal] in [team]',
  'tags: multiple [a,b] in [tags]',
  'order: text [] in [order]',
];

test("a Prompty file's response_format gives the fields, and a server is sent it as it is written", async () => {
  expect(await fieldsOf(withFormat(properties))).toEqual([why, team, tags, order]);
  const { mock, run } = await served(() => reply, { prompt: withFormat(properties), data });
  expect((await run()).figures.right).toBe(1);
  expect(mock.requests[0]!.body.response_format).toEqual(formatOf(properties));
});

test("a Prompty file's outputs give the fields, and `fields` changes them", async () => {
  const outputs =
    'some/model\noutputs:\n  - { name: why, kind: string }\n  - { name: team, kind: string, enumValues: [tech, sales, legal] }';
  expect(await fieldsOf(promptText('data: data.csv', undefined, outputs))).toEqual([why, team]);
  const changed = promptText('data: data.csv\nfields: { why: { label: order } }', undefined, outputs);
  expect(await fieldsOf(changed)).toEqual(['why: text [] in [order]', team]);
});

test('a list that may be null keeps its labels', async () => {
  expect(await fieldsOf(withFormat({ tags: { anyOf: [properties.tags, { type: 'null' }] } }))).toEqual([
    tags,
  ]);
});

test('a field that Pydantic writes as a reference to its labels is judged', async () => {
  const schema = {
    $defs: { Team: properties.team },
    properties: { team: { $ref: '#/$defs/Team' }, order: properties.order },
  };
  const format = JSON.stringify({ type: 'json_schema', json_schema: { name: 'ticket', schema } });
  const model = `{ id: some/model, parameters: { response_format: ${format} } }`;
  expect(await fieldsOf(promptText('data: data.csv', undefined, model))).toEqual([team, order]);
});

test('a server reasons first, and is then asked for its answer alone', async () => {
  const { mock, run } = await served(
    ({ body }) => (body.messages.length === 1 ? 'It is not good, or is it?' : 'bad'),
    { set: ['answer.reason=30'] },
  );
  const { figures, run: stored } = await run();
  expect(figures).toMatchObject({ unparsed: 0, right: 3 });
  expect(stored.rows[0]!.answer).toMatchObject({ reasoning: { text: 'It is not good, or is it?' } });
  expect(mock.requests[0]!.body.max_tokens).toBe(30);
  expect(mock.requests.at(-1)!.body.messages[1]).toEqual({
    role: 'assistant',
    content: 'It is not good, or is it?',
  });
  await run();
  expect(mock.requests).toEqual([]);
});
