import { sum } from 'd3-array';
import { sharedLength } from '../text/sharedLength';
import type { Steps } from './scheduler';
import { after } from './steps';

/** The answers' token sequences, merged where they begin alike. */
interface AnswerNode {
  tokens: number[];
  /** The index of the answer that ends here. */
  answer?: number;
  children: Map<number, AnswerNode>;
}

export function answerTree(answers: readonly number[][]): AnswerNode {
  const root: AnswerNode = { tokens: [], children: new Map() };
  answers.forEach((tokens, answer) => {
    let node = root;
    for (const token of tokens) {
      if (!node.children.has(token))
        node.children.set(token, { tokens: [...node.tokens, token], children: new Map() });
      node = node.children.get(token)!;
    }
    // Two spellings with the same tokens are one event, and count once.
    node.answer ??= answer;
  });
  return root;
}

interface Reached {
  node: AnswerNode;
  logProbability: number;
  /** The nearest answer that this sequence continues. */
  shorter?: number;
}

/** Which answers need not be finished. Those are left as null. */
export interface Pruning {
  /** Any under this share of the best answer. */
  negligible?: number;
  /** Also any that can neither be among the five likeliest, nor have 1% of all answers' probability. */
  onlyLikeliest?: boolean;
}

const [likeliest, leastShare] = [5, 0.01];

/** The log-probability that an answer must be able to reach, if the answers turn out to have these. */
function floorAmong(scores: number[], { negligible = 1e-4, onlyLikeliest }: Pruning): number {
  const best = Math.max(...scores);
  const floor = best + Math.log(negligible);
  if (!onlyLikeliest || best === -Infinity) return floor;
  const share = best + Math.log(leastShare * sum(scores, (score) => Math.exp(score - best)));
  return Math.max(floor, Math.min(share, scores.toSorted((a, b) => b - a)[likeliest - 1] ?? -Infinity));
}

/**
 * Finds the log-probability of each whole answer. Where one answer begins another, the longer one's probability is
 * taken from the shorter's.
 */
export function* scoreAnswers(root: AnswerNode, count: number, pruning: Pruning): Steps<(number | null)[]> {
  const scores = new Array<number>(count).fill(-Infinity);
  let open: Reached[] = [{ node: root, logProbability: 0 }];
  const above = (floor: number) => open.filter(({ logProbability }) => logProbability >= floor);
  for (;;) {
    // No answer can end above its beginning. What matters even if every beginning keeps its probability goes first.
    const urgent = above(floorAmong([...scores, ...open.map((one) => one.logProbability)], pruning));
    const followed = urgent.length ? urgent : above(floorAmong(scores, pruning));
    if (followed.length === 0) return scores.map((score) => (score === -Infinity ? null : score));
    open = open.filter((reached) => !followed.includes(reached));

    const distributions = yield followed.map(({ node }) => node.tokens);
    followed.forEach((parent, i) => {
      const shorter = parent.node.answer ?? parent.shorter;
      for (const [token, node] of parent.node.children) {
        const logProbability = parent.logProbability + distributions[i]![token]!;
        if (node.children.size) open.push({ node, logProbability, shorter });
        if (node.answer === undefined) continue;
        scores[node.answer] = logProbability;
        if (shorter !== undefined) scores[shorter] = logDifference(scores[shorter]!, logProbability);
      }
    });
  }
}

export function* scoreFirstTokens(answers: readonly number[][]): Steps<number[]> {
  const [distribution] = yield [[]];
  return answers.map(([first]) => distribution![first!]!);
}

function logDifference(whole: number, part: number): number {
  return part >= whole ? -Infinity : whole + Math.log1p(-Math.exp(part - whole));
}

/** The same for token sequences that begin alike, given what they share. That part is computed and not read. */
export function scoreEndings(sequences: number[][], pruning: Pruning): Steps<(number | null)[]> {
  const shared = Math.min(
    ...sequences.map((tokens) => Math.min(tokens.length - 1, sharedLength(tokens, sequences[0]!))),
  );
  const endings = answerTree(sequences.map((tokens) => tokens.slice(shared)));
  return after(sequences[0]!.slice(0, shared), scoreAnswers(endings, sequences.length, pruning));
}
