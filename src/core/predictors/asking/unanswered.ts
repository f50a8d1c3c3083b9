import { RunError } from '../../diagnostics';

export function rowsLeftUnanswered(): RunError {
  return new RunError('The model left rows unanswered. Try again to continue.');
}
