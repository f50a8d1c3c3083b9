import { provideVSCodeDesignSystem, vsCodeButton, vsCodeProgressRing } from '@vscode/webview-ui-toolkit';
import { h, type ComponentChildren } from 'preact';

// The only file that knows the toolkit, which is archived, so that another can take its place.
provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeProgressRing());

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

export function Spinner() {
  return h('vscode-progress-ring', { class: 'spinner', 'aria-hidden': true });
}
