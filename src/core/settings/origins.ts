/** As in "https://api.example.com". Undefined for what is not an http or https address. */
export function originOf(address: string): string | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.origin : undefined;
}

export function isLoopback(origin: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(origin).hostname);
}

/** What is wrong with a server's address, to follow the setting's name. */
export function urlFault(address: string, service?: 'azure'): string | undefined {
  if (originOf(address) === undefined)
    return 'must be an http or https address, as in http://localhost:8000/v1';
  const { username, password, search, hash, pathname } = new URL(address);
  const hasVersion = /^\?api-version=[\w.-]+$/.test(search);
  if (hasVersion && !service)
    return 'has an api-version, as an address of Azure does. Add model.service: azure';
  if (username || password || (search && !hasVersion) || hash)
    return 'must not hold a name, a password or a query, since runs store it. Give a key with ASSAY_API_KEY or "Assay: Set API Key"';
  // Azure's portal shows a deployment's whole address, which can be pasted as it is.
  const isWhole =
    /\/completions\/?$/.test(pathname) && !(service && /\/chat\/completions\/?$/.test(pathname));
  return isWhole ? 'must end before /chat/completions, usually in /v1' : undefined;
}
