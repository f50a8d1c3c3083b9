import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count } from '../../src/core/format';
import { keysFor, labelsMatching } from '../../src/core/labelRows/labelKeys';
import { setText } from '../../src/core/tasks/values';
import { KeyButton } from './KeyButton';
import { fieldOf, plainKeyOf, useKeys } from './useKeys';

interface Props {
  names: string[];
  takesSeveral: boolean;
  /** What has been chosen or typed is for this row only. */
  rowKey: string;
  onGold: (gold: string) => void;
}

/** A button for each label, with a key, or with a search where there are too many labels for keys. */
export function LabelChoices({ names, takesSeveral, rowKey, onGold }: Props) {
  const empty = { rowKey, chosen: [] as string[], typed: '' };
  const [draft, setDraft] = useState(empty);
  const { chosen, typed } = draft.rowKey === rowKey ? draft : empty;
  const keys = keysFor(names);
  const shown = typed ? labelsMatching(names, typed) : names;
  const search = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (document.hasFocus()) search.current?.focus();
  }, [rowKey]);

  const give = (gold: string) => {
    setDraft(empty);
    onGold(gold);
  };
  const choose = (name: string) => {
    const now = chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name];
    if (takesSeveral) setDraft({ ...empty, chosen: now });
    else give(name);
  };
  const finish = () => give(setText(chosen));
  useKeys((event) => {
    const key = plainKeyOf(event);
    if (key !== 'Enter') {
      const name = names[keys.indexOf(key)];
      return name === undefined ? undefined : () => choose(name);
    }
    if (fieldOf(event) && typed.trim()) return () => shown[0] !== undefined && choose(shown[0]);
    const isOnOtherControl = (event.target as Element).matches('button:not([aria-pressed]), vscode-button');
    return takesSeveral && !isOnOtherControl ? finish : undefined;
  });

  return (
    <>
      {keys.length === 0 && (
        <input
          ref={search}
          class="label-search"
          aria-label="Find a label"
          placeholder={`Type to find one of ${count(names.length, 'label')}, and press Enter`}
          value={typed}
          onInput={({ currentTarget }) => setDraft({ rowKey, chosen, typed: currentTarget.value })}
        />
      )}
      <div class="label-choices" role="group" aria-label="Labels">
        {shown.map((name, place) => (
          <KeyButton
            key={name}
            shortcut={typed.trim() && place === 0 ? 'Enter' : keys[place]}
            isPressed={takesSeveral ? chosen.includes(name) : undefined}
            onClick={() => choose(name)}
          >
            {name}
          </KeyButton>
        ))}
        {shown.length === 0 && <p class="quiet">No label has that text.</p>}
      </div>
      {takesSeveral && (
        <KeyButton shortcut={typed.trim() ? undefined : 'Enter'} onClick={finish}>
          {chosen.length
            ? `Save ${names.filter((name) => chosen.includes(name)).join(', ')}`
            : 'Save with No Labels'}
        </KeyButton>
      )}
    </>
  );
}
