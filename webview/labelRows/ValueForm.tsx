import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { judgedFields } from '../../src/core/labelRows/blankGold';
import { hasOneLabel, type TaskShape } from '../../src/core/tasks/task';
import { fieldsIn, fieldsText, setText } from '../../src/core/tasks/values';
import { GoldEditor } from '../GoldEditor';
import { KeyButton } from './KeyButton';
import { useKeys } from './useKeys';

interface Props {
  shape: TaskShape;
  /** The fields that the row has gold for. */
  known?: string;
  onGold: (gold: string) => void;
}

const unchosen = { name: '', answers: [] };

/** For a value to extract, or for fields. It is made anew for each row. */
export function ValueForm({ shape, known = '{}', onGold }: Props) {
  const fields = judgedFields(shape);
  const [value, setValue] = useState(() =>
    shape.fields
      ? fieldsText(
          fields.map((field) => [
            field,
            fieldsIn(known).get(field.name) ?? (field.task === 'multiple' ? setText([]) : ''),
          ]),
        )
      : '',
  );
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (document.hasFocus())
      form
        .current!.querySelector<HTMLElement>('vscode-text-field, vscode-dropdown, vscode-checkbox')
        ?.focus();
  }, []);

  const missing = fields.find((field) => hasOneLabel(field) && !fieldsIn(value).get(field.name));
  const save = () => missing ?? onGold(value);
  useKeys(({ key, target }) =>
    key === 'Enter' && !(target as Element).matches('button, vscode-button, vscode-dropdown')
      ? save
      : undefined,
  );
  // A list starts with no choice, since its first label would be a suggestion.
  const offered = shape.fields?.map((field) =>
    hasOneLabel(field) ? { ...field, labels: [unchosen, ...field.labels] } : field,
  );
  return (
    <div ref={form} class="value-form">
      <GoldEditor shape={{ ...shape, fields: offered }} label="The value" value={value} onChange={setValue} />
      <KeyButton shortcut="Enter" disabled={missing !== undefined} onClick={save}>
        {missing ? `Choose ${missing.name} First` : value.trim() ? 'Save' : 'Save with No Value'}
      </KeyButton>
    </div>
  );
}
