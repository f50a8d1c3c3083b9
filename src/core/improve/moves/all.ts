import type { Move } from '../move';
import { answerOrder, answerWords } from './answerWords';
import { examples } from './examples';
import { calibration, learning, threshold } from './fitting';
import { written } from './written';

/** The cheapest first. */
export const allMoves: Move[] = [
  answerWords,
  answerOrder,
  calibration,
  learning,
  threshold,
  examples,
  written,
];
