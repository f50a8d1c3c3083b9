/**
 * Part of the key of every built model and cached answer.
 * Raise it with any change that can move a result: the graph, the weights, tokenizing, ONNX Runtime.
 */
export const engineVersion = 6;
