import { listFiles, modelInfo } from '@huggingface/hub';
import * as z from 'zod';
import { InputError, inputError, messageOf, RunError } from '../../core/diagnostics';
import type { LocalModel } from '../../core/models/ports';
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

// Anybody can open a pull request, so only this account's are used.
const converter = 'SFconvertbot';
const pullRequestsSchema = z.object({
  discussions: z.array(z.object({ num: z.int(), author: z.object({ name: z.string() }).optional() })),
});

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
      // The library's own error leaves out the header that says why a request was refused.
      fetch: async (url: string | URL | Request) => {
        const response = await this.hub.fetch(url instanceof Request ? url.url : url, {}, answerWithin);
        if (response.ok) return response;
        throw this.refusal(response);
      },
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
      throw this.explain(error);
    }
  }

  /** The pull request in which the hub's own robot adds safetensors to exactly these files. */
  async conversionOf(files: HubFile[]): Promise<string | undefined> {
    const url = `${this.hub.endpoint}/api/models/${this.model.id}/discussions?type=pull_request&status=open&author=${converter}`;
    const response = await this.hub.fetch(url, {}, answerWithin).catch((error: unknown) => {
      throw this.explain(error);
    });
    // A mirror may have no pull requests.
    const requests =
      pullRequestsSchema.safeParse(await response.json().catch(() => null)).data?.discussions ?? [];
    for (const { num, author } of requests) {
      if (author?.name !== converter) continue;
      const converted = (await this.resolve(`refs/pr/${num}`)).files;
      const isKept = ({ name, hash }: HubFile) =>
        !/\.(bin|json|txt)$/.test(name) || converted.some((file) => file.name === name && file.hash === hash);
      if (files.every(isKept) && converted.some(({ name }) => name.endsWith('.safetensors')))
        return `refs/pr/${num}`;
    }
    return undefined;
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
    throw this.refusal(response, file);
  }

  /** For an error of the connection. */
  explain(error: unknown): unknown {
    const { host, signal } = this.hub;
    if (signal.aborted) return signal.reason;
    if (error instanceof InputError || error instanceof RunError) return error;
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    return new NetworkError(
      `${this.model.id} is not on this machine yet, and ${host} cannot be reached (${messageOf(cause) || 'no connection'}). Check the network and try again: a download continues where it stopped.`,
    );
  }

  /** With `file`, the repository has been listed, so the model exists. */
  private refusal({ status, headers }: Response, file?: HubFile): unknown {
    if (![401, 403, 404].includes(status)) return this.explain(`HTTP ${status}`);
    const { host, endpoint, hasSentToken } = this.hub;
    const { id, place, revision = 'main' } = this.model;
    const code = headers.get('x-error-code');
    const access = hasSentToken
      ? 'check that your token has access and has not expired'
      : 'give a token: run "hf auth login" or "Assay: Set Hugging Face Token", or set HF_TOKEN';
    // A mirror may drop the hub's code.
    if (code === 'GatedRepo' || (file && status !== 404 && !code))
      return inputError(
        place,
        `${id} is a gated model (HTTP ${status}). Accept its terms at ${endpoint}/${id} and ${access}.`,
      );
    if (file && status === 404)
      return new RunError(
        `${host} lists ${file.name} of ${id}, but does not have it (HTTP 404). Try again later, or choose another model.revision.`,
      );
    if (code === 'RevisionNotFound')
      return inputError(
        place,
        `${id} has no revision ${quote(revision)} on ${host}. Correct model.revision.`,
      );
    const what = `${quote(id)}${revision === 'main' ? '' : ` at revision ${quote(revision)}`}`;
    return inputError(
      place,
      `Unknown model: ${host} has no ${what} that you may read (HTTP ${status}). Check the spelling. If it is private, ${access}.`,
    );
  }
}
