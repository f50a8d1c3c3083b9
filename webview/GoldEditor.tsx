import type { TaskShape } from '../src/core/tasks/task';
import { fieldsIn, fieldsText, setIn, setText } from '../src/core/tasks/values';
import { Checkbox, Dropdown, TextField } from './controls';

interface Props {
  shape: TaskShape;
  /** For screen readers. */
  label: string;
  value: string;
  onChange: (value: string) => void;
}

/** The controls that make a row's gold, for any task. */
export function GoldEditor({ shape: { task, labels, fields }, label, value, onChange }: Props) {
  if (task === 'text') return <TextField label={label} value={value} onInput={onChange} />;
  if (task === 'multiple') {
    const chosen = setIn(value);
    return (
      <span class="choices" role="group" aria-label={label}>
        {labels.map(({ name }) => (
          <Checkbox
            label={name}
            isChecked={chosen.includes(name)}
            onChange={(isChecked) =>
              onChange(setText(isChecked ? [...chosen, name] : chosen.filter((other) => other !== name)))
            }
          />
        ))}
      </span>
    );
  }
  if (!fields)
    return (
      <Dropdown
        label={label}
        options={labels.map(({ name }) => [name, name] as const)}
        value={value}
        onChange={onChange}
      />
    );
  const [judged, values] = [fields.filter(({ columns }) => columns.length), fieldsIn(value)];
  return (
    <span class="choices">
      {judged.map((field) => (
        <span class="field">
          <bdi>{field.name}</bdi>
          <GoldEditor
            shape={field}
            label={field.name}
            value={values.get(field.name)!}
            onChange={(inner) =>
              onChange(fieldsText(judged.map((one) => [one, one === field ? inner : values.get(one.name)!])))
            }
          />
        </span>
      ))}
    </span>
  );
}
