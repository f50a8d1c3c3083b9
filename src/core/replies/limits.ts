export const longestReply = 1_000_000;
