import type { Steps } from './scheduler';

/** The answers' token sequences, merged where they begin alike. */
export interface AnswerNode {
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

/**
 * Finds the log-probability of each whole answer. Where one answer begins another, the longer one's probability is
 * taken from the shorter's. An answer that is shown to be under `negligible` times the best is left as null.
 */
export function* scoreAnswers(root: AnswerNode, count: number, negligible: number): Steps<(number | null)[]> {
  const scores = new Array<number>(count).fill(-Infinity);
  let open: Reached[] = [{ node: root, logProbability: 0 }];
  for (;;) {
    // No answer can end above this ceiling, so whatever is near it has to be followed, and the rest can wait.
    const ceiling = Math.max(...scores, ...open.map(({ logProbability }) => logProbability));
    const matters = ({ logProbability }: Reached) => logProbability >= ceiling + Math.log(negligible);
    const followed = open.filter(matters);
    if (followed.length === 0) return scores.map((score) => (score === -Infinity ? null : score));
    open = open.filter((reached) => !matters(reached));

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
