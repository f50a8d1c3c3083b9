import { ChatModel } from './chatModel';
import { readSpec } from './checkpoint/spec';
import { openSession } from './session';

export async function loadModel(checkpoint: string, built: string): Promise<ChatModel> {
  return new ChatModel(checkpoint, readSpec(checkpoint), await openSession(built));
}
