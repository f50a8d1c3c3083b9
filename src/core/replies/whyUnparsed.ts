import { commonest } from '../counting';
import type { ReadReply } from './readReply';
import { unparsedReasons } from './statement';

/** As in "names two labels". Undefined unless replies were read, and none gave a label. */
export function whyUnparsed({
  isUnread,
  replies,
}: {
  isUnread: boolean;
  replies?: ReadReply[];
}): string | undefined {
  const [reason] = isUnread ? commonest((replies ?? []).map((reply) => reply.reason)) : [];
  return reason && unparsedReasons[reason];
}
