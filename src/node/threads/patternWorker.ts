import { answerCalls } from './answerCalls';

const functions = {
  /** For each text, where the first group of the last match is. Without groups, the whole of that match. */
  lastMatches: (pattern: RegExp, texts: string[]): ([number, number] | null)[] =>
    texts.map((text) => {
      const indices = [...text.matchAll(pattern)].at(-1)?.indices;
      return (indices && (indices.length > 1 ? indices.slice(1).find(Boolean) : indices[0])) ?? null;
    }),
};

export type PatternFunctions = typeof functions;

answerCalls(functions);
