import { HubApiError, listFiles, modelInfo } from '@huggingface/hub';
import { InputError, inputError, messageOf, RunError } from '../../core/diagnostics';
import type { LocalModel } from '../../core/evaluation/ports';
import { quote } from '../../core/names';
import { NetworkError, type HubConnection } from './hubConnection';

export interface HubFile {
  name: string;
  size: number;
  /** SHA-256 for a large file, and git's SHA-1 for a small one. */
  hash: string;
}

export const isGitHash = ({ hash }: HubFile): boolean => hash.length === 40;

const answerWithin = 30_000;

/** One model's repository on Hugging Face or a mirror. */
export class Repository {
  constructor(
    private readonly model: LocalModel,
    private readonly hub: HubConnection,
  ) {}

  async resolve(revision: string): Promise<{ commit: string; files: HubFile[] }> {
    const name = this.model.id;
    const options = {
      hubUrl: this.hub.endpoint,
      fetch: (url: string | URL | Request) =>
        this.hub.fetch(url instanceof Request ? url.url : url, {}, answerWithin),
    };
    const currentCommit = async () =>
      (await modelInfo({ name, revision, additionalFields: ['sha'], ...options })).sha;
    try {
      const commit = await currentCommit();
      const files: HubFile[] = [];
      for await (const entry of listFiles({
        repo: { type: 'model', name },
        // Some mirrors list a branch's files, and not those of its commit.
        revision,
        recursive: true,
        ...options,
      })) {
        const hash = entry.lfs?.oid ?? entry.oid ?? '';
        if (entry.type === 'file') files.push({ name: entry.path, size: entry.size, hash });
      }
      if ((await currentCommit()) !== commit)
        throw new RunError(`${name} changed while its files were being listed. Try again.`);
      // Both become names of files here.
      if ([commit, ...files.map(({ hash }) => hash)].every((id) => /^[0-9a-f]{40,64}$/.test(id)))
        return { commit, files };
      throw new Error('its answer lacks a commit or a hash');
    } catch (error) {
      throw this.explain(error instanceof HubApiError ? error.statusCode : error, revision);
    }
  }

  /** The file from byte `from` on, or from its start if the status is not 206. */
  async open(commit: string, file: HubFile, from: number): Promise<Response> {
    const url = `${this.hub.endpoint}/${this.model.id}/resolve/${commit}/${encodeURI(file.name)}`;
    const response = await this.hub
      .fetch(url, from ? { range: `bytes=${from}-` } : {})
      .catch((error: unknown) => {
        throw this.explain(error);
      });
    if (response.ok) return response;
    throw this.explain(response.status);
  }

  explain(statusOrError: unknown, revision = 'main'): unknown {
    const { host, signal, hasSentToken } = this.hub;
    const { id, place } = this.model;
    if (signal.aborted) return signal.reason;
    if (statusOrError instanceof InputError || statusOrError instanceof RunError) return statusOrError;
    if (statusOrError === 401 || statusOrError === 403 || statusOrError === 404) {
      const what = `${quote(id)}${revision === 'main' ? '' : ` at revision ${quote(revision)}`}`;
      const access = hasSentToken
        ? 'check that your token has access and has not expired'
        : 'give a token: run "hf auth login" or "Assay: Set Hugging Face Token", or set HF_TOKEN';
      return inputError(
        place,
        `Unknown model: ${host} has no ${what} that you may read (HTTP ${statusOrError}). Check the spelling. If it is gated or private, accept its terms there and ${access}.`,
      );
    }
    const cause =
      statusOrError instanceof Error
        ? (statusOrError.cause ?? statusOrError)
        : `HTTP ${String(statusOrError)}`;
    return new NetworkError(
      `${id} is not on this machine yet, and ${host} cannot be reached (${messageOf(cause) || 'no connection'}). Check the network and try again: a download continues where it stopped.`,
    );
  }
}
