import type { Row } from '../data/dataset';
import { relabeller, type Label } from '../data/labels';
import { error, faultsOf, InputError, wholeLine, type Diagnostic } from '../diagnostics';
import { oneHotPlaces } from '../gold/bits';
import { otherListIn } from '../gold/goldShape';
import type { Opened } from '../gold/opened';
import { goldMatcher, isStatedValue } from '../gold/votes';
import { taskFor } from '../tasks/kinds/taskFor';
import type { TaskShape } from '../tasks/task';

// A wrong gold cell stops a run. An inspection is how it is found, so there its row is set aside and the rest are counted.

interface Sifted {
  /** Without the rows that were set aside. */
  opened: Opened;
  faults: Diagnostic[];
}

const mostKindsOfList = 10;

function keeping(opened: Opened, isKept: (row: Row) => boolean): Opened {
  return { ...opened, dataset: { ...opened.dataset, rows: opened.dataset.rows.filter(isKept) } };
}

/** Sets aside gold that is an object or several labels. Throws where that is how the column is written, and no accident. */
export function withoutOtherLists(given: Opened): Sifted {
  const { dataset, settings, known } = given;
  if (oneHotPlaces(dataset, known, settings.relabel)) return { opened: given, faults: [] };
  const goldOf = ({ cells }: Row) => dataset.gold.map((column) => cells[column]!.trim()).join('\n');
  const isValue = isStatedValue(settings.relabel, known);
  const withGold = ({ dataset: { rows } }: Opened) => rows.filter((row) => goldOf(row).trim()).length;
  const faults: Diagnostic[] = [];
  for (let opened = given; ;) {
    const fault = otherListIn(opened.dataset, isValue, relabeller(settings.relabel));
    if (!fault) return { opened, faults };
    faults.push(error(wholeLine(dataset.file, fault.first.line), fault.message, fault.detail));
    const gold = goldOf(fault.first);
    // An object's fields are columns of their own, and leave a blank cell, like that of a row without gold.
    opened = keeping(opened, (row) => row !== fault.first && (!gold.trim() || goldOf(row) !== gold));
    if (faults.length > mostKindsOfList || 2 * withGold(opened) <= withGold(given))
      throw new InputError(faults.slice(0, 1));
  }
}

/** Sets aside gold that is none of the `labels`. */
export function withoutStrays(opened: Opened, labels: Label[]): Sifted {
  const { dataset, votesOf } = opened;
  const faults = faultsOf(() => taskFor({ labels }).goldOf(dataset, votesOf));
  if (faults.length === 0) return { opened, faults };
  const match = goldMatcher(dataset, votesOf, labels);
  return {
    opened: keeping(opened, (row) => votesOf(row).every((vote) => match(vote) !== undefined)),
    faults,
  };
}

/** The same for any task. */
export function withoutUnfitting(opened: Opened, shape: TaskShape): Sifted {
  const [{ dataset, votesOf }, task] = [opened, taskFor(shape)];
  const faults = faultsOf(() => task.goldOf(dataset, votesOf));
  if (faults.length === 0) return { opened, faults };
  const reader = task.goldReader(dataset, votesOf);
  const isBlank = ({ cells }: Row) => dataset.gold.every((column) => !cells[column]!.trim());
  return { opened: keeping(opened, (row) => isBlank(row) || reader.goldOf([row]) !== undefined), faults };
}
