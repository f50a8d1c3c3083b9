import {
  provideVSCodeDesignSystem,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodeDropdown,
  vsCodeOption,
  vsCodeProgressRing,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import { h, type ComponentChildren } from 'preact';

// The only file that knows the toolkit, which is archived, so that another can take its place.
provideVSCodeDesignSystem().register(
  vsCodeButton(),
  vsCodeCheckbox(),
  vsCodeDropdown(),
  vsCodeOption(),
  vsCodeProgressRing(),
  vsCodeTextField(),
);

const valueOf = (event: Event) => (event.currentTarget as HTMLInputElement).value;

interface ButtonProps {
  children: ComponentChildren;
  onClick: () => void;
  primary?: boolean;
  disabled?: boolean;
}

export function Button({ children, onClick, primary = false, disabled = false }: ButtonProps) {
  const appearance = primary ? 'primary' : 'secondary';
  return h('vscode-button', { appearance, disabled, onClick: disabled ? undefined : onClick }, children);
}

export function Checkbox({
  label,
  isChecked,
  onChange,
}: {
  label: string;
  isChecked: boolean;
  onChange: (isChecked: boolean) => void;
}) {
  const change = ({ currentTarget }: Event) => {
    const { checked } = currentTarget as HTMLInputElement;
    if (checked !== isChecked) onChange(checked);
  };
  return h('vscode-checkbox', { checked: isChecked, onChange: change }, label);
}

export function Spinner() {
  return h('vscode-progress-ring', { class: 'spinner', 'aria-hidden': true });
}

interface DropdownProps<T> {
  label: string;
  options: readonly (readonly [value: T, text: string])[];
  value: T;
  onChange: (value: T) => void;
}

export function Dropdown<T>({ label, options, value, onChange }: DropdownProps<T>) {
  const chosen = options.findIndex((option) => option[0] === value);
  const choose = (event: Event) => {
    const { selectedIndex } = event.currentTarget as HTMLSelectElement;
    if (selectedIndex !== chosen) onChange(options[selectedIndex]![0]);
  };
  return h(
    'vscode-dropdown',
    // The element reads its options once, so other ones need another element.
    {
      key: options.map(([, text]) => text).join('\n'),
      'aria-label': label,
      title: label,
      value: String(chosen),
      onChange: choose,
    },
    options.map(([, text], i) => h('vscode-option', { value: String(i), selected: i === chosen }, text)),
  );
}

export function TextField({
  label,
  value,
  onInput,
}: {
  label: string;
  value: string;
  onInput: (text: string) => void;
}) {
  return h('vscode-text-field', {
    placeholder: label,
    value,
    onInput: (event: Event) => onInput(valueOf(event)),
  });
}

export function NumberField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: number;
  onChange: (value: number) => void;
}) {
  const choose = (event: Event) => {
    if (/^\d+$/.test(valueOf(event).trim())) onChange(Number(valueOf(event)));
  };
  return h('vscode-text-field', { 'aria-label': label, size: 3, value: String(value), onChange: choose });
}
