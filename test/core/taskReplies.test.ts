import { expect, test } from 'vitest';
import type { Answer, Generation, Reply } from '../../src/core/models/answer';
import { whyUnparsed } from '../../src/core/replies/whyUnparsed';
import { taskFor } from '../../src/core/tasks/kinds/taskFor';
import type { Field, TaskShape } from '../../src/core/tasks/task';
import { valueAsJson } from '../../src/core/tasks/values';

const labelsOf = (...names: string[]) => names.map((name) => ({ name, answers: [name] }));
const multiple: TaskShape = { task: 'multiple', labels: labelsOf('joy', 'anger', 'rock and roll') };
const text: TaskShape = { task: 'text', labels: [] };
const field = (name: string, task: Field['task'], ...labels: string[]): Field => ({
  name,
  task,
  labels: labelsOf(...labels),
  columns: [name],
});
const fieldsOf = (...fields: Field[]): TaskShape => ({ task: 'fields', labels: [], fields });
const ticket = fieldsOf(field('team', 'single', 'sales', 'tech'), field('order', 'text'));

function readingOf(shape: TaskShape, answer: Answer, generate: Partial<Generation> = {}) {
  return taskFor(shape).readerFor({
    model: { kind: 'server', name: 'm', url: '' },
    answer: { generate: { samples: 1, decoding: { maxTokens: 9, temperature: 0, seed: 0 }, ...generate } },
    data: { label: ['order'] },
  })(answer);
}

const replies = (...all: (string | Reply)[]): Answer => ({
  kind: 'replies',
  replies: all.map((reply) => (typeof reply === 'string' ? { text: reply, isCutOff: false } : reply)),
});

/** Null for an unparsed reply, which always has a reason. */
function read(shape: TaskShape, reply: string | Reply, generate?: Partial<Generation>) {
  const reading = readingOf(shape, replies(reply), generate);
  if (reading.predicted !== null) return valueAsJson(shape.task, reading.predicted);
  expect(whyUnparsed(reading)).toMatch(/\w+ \w+/);
  return null;
}

const both = ['anger', 'joy'];
test.each<[string, string[] | null]>([
  ['joy', ['joy']],
  ['Joy, anger.', both],
  ['joy; anger; joy', both],
  ['joy and anger', both],
  ['joy, and anger', both],
  ['**joy**, **anger**', both],
  ['rock and roll, joy', ['joy', 'rock and roll']],
  ['- joy\n- anger', both],
  ['1. joy\n2. anger', both],
  ['["joy", "anger"]', both],
  ["['joy', 'anger']", both],
  ['```json\n{"labels": ["joy", "anger"]}\n```', both],
  ['{"labels": ["joy"], "why": "It is glad."}', ['joy']],
  ['{"joy": true, "anger": false}', ['joy']],
  ['joy: yes\nanger: No.', ['joy']],
  ['It is glad, with no anger.\nLabels: joy', ['joy']],
  ['<think>anger?</think>joy', ['joy']],
  ['None.', []],
  ['[]', []],
  ['{"labels": []}', []],
  ['joy: no\nanger: no', []],
  ['', null],
  ['{}', null],
  ['joy, fear', null],
  ['["joy", "fear"]', null],
  ['["joy", "anger"', null],
  ['joy, not anger', null],
  ['joy or anger', null],
  ['joy: maybe', null],
  ['joy: yes\njoy: no', null],
  ['{"joy": 0.1, "anger": 0.0}', null],
  ['{"joy": -1, "anger": 1}', null],
  ['none, joy', null],
  ['There is no joy in this.', null],
  ['I cannot help with that.', null],
])('the reply %j has the labels %j', (reply, labels) => {
  expect(read(multiple, reply)).toEqual(labels);
});

test.each<[string, string | null]>([
  [' A-17\n', 'A-17'],
  ['None', ''],
  ['N/A', ''],
  ['null', ''],
  ['{"order": "A-17"}', 'A-17'],
  ['{"order": 17}', '17'],
  ['{"order": null}', ''],
  ['<think>A-1?</think>A-17', 'A-17'],
  ['<think>A-1?</think>', null],
  ['{"id": "A-17"}', null],
  ['{"order": ["A-17"]}', null],
])('the reply %j has the value %j', (reply, value) => {
  expect(read(text, reply)).toEqual(value);
});

test('an empty reply, as from a server that is out of order, is not taken for "no value"', () => {
  expect(readingOf(text, replies(''))).toMatchObject({ predicted: null, replies: [{ reason: 'empty' }] });
});

test.each<[string, string, boolean]>([
  ['A-17', 'a-17', true],
  ['Émile', 'ÉMILE', true],
  ['17.0', '17', true],
  ['17', '17.0', true],
  ['017', '17', false],
  ['A-17', 'A-1', false],
  ['A-17', 'A17', false],
  ['1.5', '15', false],
  ['-5', '5', false],
  ['', '0', false],
])('for the gold %j, the value %j is right: %j', (gold, value, isRight) => {
  expect(taskFor(text).isRight(gold, value)).toBe(isRight);
});

test.each<[string, object | null]>([
  ['{"team": "Tech", "order": "A-17", "why": "sales"}', { team: 'tech', order: 'A-17' }],
  ['Here it is:\n```json\n{"order": null, "team": "tech"}\n```', { team: 'tech', order: '' }],
  ['{"team": "tech", "order": 12345678901234567890}', { team: 'tech', order: '12345678901234567890' }],
  ['{"team": "tech", "order": "say \\"\\u00e9\\""}', { team: 'tech', order: 'say "é"' }],
  ['{"team": "tech"}', { team: 'tech' }],
  ['{"team": "legal", "order": "A-17"}', { order: 'A-17' }],
  ['{"team": ["tech", "sales"], "order": {"id": 1}}', {}],
  ['{"team": "tech", "order": "1"} or {"team": "sales", "order": "1"}', { order: '1' }],
  ['{"team": "tech", "order": "A-', null],
  ['{"queue": "tech"}', null],
  ['tech', null],
  ['', null],
])('the reply %j has the fields %j', (reply, fields) => {
  expect(read(ticket, reply)).toEqual(fields);
});

test.each<[Field, string, unknown]>([
  [field('stars', 'graded', '1', '2'), '2', '2'],
  [field('stars', 'graded', '1', '2'), '2.0', '2'],
  [field('stars', 'graded', '1', '2'), '1.5', undefined],
  [field('urgent', 'single', 'True', 'False'), 'false', 'False'],
  [field('tags', 'multiple', 'a', 'b'), '["b", "a"]', ['a', 'b']],
  [field('tags', 'multiple', 'a', 'b'), '[]', []],
  [field('tags', 'multiple', 'a', 'b'), '["a", "c"]', undefined],
  [field('order.id', 'text'), '"X"', 'X'],
  [field('Order number', 'text'), '"X"', 'X'],
])('the field %j reads %s as %j', (one, written, value) => {
  expect(read(fieldsOf(one), `{"${one.name}": ${written}}`)).toEqual({ [one.name]: value });
});

test('a reply that breaks off is unparsed, since it may have gone on', () => {
  expect(read(multiple, { text: 'joy', isCutOff: true })).toBeNull();
  expect(read(text, { text: 'A-1', isCutOff: true })).toBeNull();
});

test('answer.field and answer.pattern pick the answer', () => {
  expect(read(multiple, '{"a": {"b": ["joy"]}, "labels": ["anger"]}', { field: 'a.b' })).toEqual(['joy']);
  expect(read(text, { text: 'It is A-17.', isCutOff: false, match: [6, 10] })).toBe('A-17');
});

test.each<[TaskShape, string[], string]>([
  [multiple, ['joy', 'anger, joy', 'joy, anger', 'what?'], '["anger","joy"]'],
  [text, ['B', 'a-1', 'A-1', '{"id": 1}'], 'a-1'],
  [
    ticket,
    [
      '{"team": "sales", "order": "x"}',
      '{"team": "tech", "order": "a"}',
      '{"team": "tech", "order": "A"}',
      '?',
    ],
    '{"order":"a","team":"tech"}',
  ],
])('samples that say the same vote together: %#', (shape, samples, predicted) => {
  expect(readingOf(shape, replies(...samples))).toMatchObject({ predicted, confidence: 0.5 });
});

test.each<[string, string[] | null]>([
  ['joy#anger', both],
  ['["joy"]', ['joy']],
  ['[1, 1, 0]', both],
  ['[]', []],
  ['', null],
  ['[1, 0]', null],
  ['joy,fear', null],
])("a column's cell %j has the labels %j", (value, labels) => {
  expect(readingOf(multiple, { kind: 'cell', value }).predicted).toBe(labels && JSON.stringify(labels));
});

test("a label's probability is that of yes against no, and the confidence is the whole set's", () => {
  const shares = [0.3, 0.1, 0.05, 0.05, 0.01, 0, 0.09, 0, 0, 0, 0.5, 0];
  const logProbabilities = shares.map((share) => (share ? Math.log(share) : null));
  expect(readingOf(multiple, { kind: 'scores', logProbabilities })).toMatchObject({
    predicted: '["joy"]',
    probabilities: [expect.closeTo(0.8), expect.closeTo(0.1), 0],
    confidence: expect.closeTo(0.72) as number,
  });
});

test('the expected grade weighs each grade by its probability', () => {
  const graded: TaskShape = { task: 'graded', labels: labelsOf('1', '2', '5') };
  const reading = readingOf(graded, { kind: 'scores', logProbabilities: [0.1, 0.15, 0.25].map(Math.log) });
  expect(taskFor(graded).extrasOf(reading).expectedGrade).toBeCloseTo(0.2 + 0.6 + 2.5);
});
