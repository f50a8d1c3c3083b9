/** The checkpoint is damaged, or asks for something that the engine does not compute. */
export class CheckpointError extends Error {
  override name = 'CheckpointError';
}
