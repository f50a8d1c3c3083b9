/** What is being waited for, with the share of it that is done where that is known. */
export interface Activity {
  title: string;
  share?: number;
}

export interface Work {
  signal: AbortSignal;
  onActivity: (activity: Activity) => void;
  /** Asks for replies as they are written: each sample's text so far. */
  onText?: (texts: string[]) => void;
}
