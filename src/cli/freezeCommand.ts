import { checkFreezing } from '../api/freeze';
import { describeFrozen } from '../core/frozen/describe';
import { agreedFiles, promptInput, type OverrideFlags } from './promptInput';
import { diagnosticLines, exitStatus, print, warn } from './terminal';
import { TerminalHost } from './terminalHost';

export async function freezeCommand(
  file: string,
  {
    out,
    force,
    allowRemote,
    ...flags
  }: OverrideFlags & { out: string; force?: boolean; allowRemote?: string[] },
): Promise<number> {
  const input = promptInput(file, flags);
  const host = new TerminalHost(input.file, { allowRemote, agreedFiles: agreedFiles(flags) });
  const checked = await checkFreezing(input, host);
  diagnosticLines(checked.warnings).forEach(warn);
  const frozen = await host.withProgress({ resumedBy: 'freeze' }, (work) =>
    checked.run({ file: out, force, inputs: checked.inputs }, work),
  );
  print([...describeFrozen(frozen, out), `To answer over HTTP: assay serve ${out}`].join('\n'));
  return exitStatus.done;
}
