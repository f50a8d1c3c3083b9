import type { Place } from '../diagnostics';
import type { Decoding } from '../models/answer';
import type { LocalIdentity } from '../models/identity';
import type {
  AnswerCache,
  AskRequest,
  Embedder,
  LocalModel,
  Model,
  ModelOpening,
  ServerModel,
  TextModel,
  VectorCache,
} from '../models/ports';
import type { FittedReadouts, FittingRequest } from '../readout/readout';
import type { TaskShape } from '../tasks/task';
import type { Work } from '../work';

// What predictors need of the world. `src/api` makes these real, and tests script them.

export interface NearestRequest {
  /** Texts, in consecutive groups. */
  candidates: string[];
  groupSizes: number[];
  queries: string[];
  /** How many to find in each group. */
  amount: number;
}

/** Plain data, so that it can cross to a worker. */
export interface BaselineRequest {
  name: 'majority' | 'tfidf';
  shape: TaskShape;
  training: { text: string; gold: string }[];
  texts: string[];
}

export interface PredictorServices {
  /** For each query, indices of candidates, the nearest in meaning first. */
  findNearest(request: NearestRequest, work: Work): Promise<number[][]>;
  openModel(model: LocalModel, opening: ModelOpening): Promise<Model>;
  openServer(server: ServerModel): TextModel;
  /** Throws unless each file is in the workspace, or the user agrees to its text going to a server. */
  requireFileConsent(files: string[], server: ServerModel): Promise<void>;
  openCache(
    model: TextModel['identity'],
    asked:
      Pick<AskRequest, 'answers' | 'leads' | 'onlyLikeliest'> | { decoding: Decoding } | { readout: string },
  ): Promise<AnswerCache>;
  openStateCache(
    model: LocalIdentity,
    asked: Pick<AskRequest, 'answers' | 'leads'> & { firstTokensOnly?: true },
    width: number,
  ): VectorCache;
  openEmbedder(work: Work): Promise<Embedder>;
  /** Those that were fitted under this id, if they are still stored. */
  readReadouts(id: string): Promise<FittedReadouts | undefined>;
  fitReadouts(id: string, request: FittingRequest, work: Work): Promise<FittedReadouts>;
  predictBaseline(request: BaselineRequest, work: Work): Promise<string[]>;
  /** For each text, where the first group of the last match is. `place` is the pattern's, for the message if it runs away. */
  matchPattern(
    pattern: string,
    texts: string[],
    place: Place | undefined,
  ): Promise<([number, number] | null)[]>;
}
