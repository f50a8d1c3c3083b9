export interface NearestRequest {
  /** Texts, in consecutive groups. */
  candidates: string[];
  groupSizes: number[];
  queries: string[];
  /** How many to find in each group. */
  amount: number;
}
