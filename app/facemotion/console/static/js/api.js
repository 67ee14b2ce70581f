// Calls to the service. Paths are relative, so the console also works under a proxy's prefix.

export class Problem extends Error {
  constructor({ detail, ...members }) {
    super(detail);
    Object.assign(this, members);
  }
}

/** A template tag that keeps each value one segment of the path. */
export function path(literals, ...ids) {
  // A URL resolves dots even when they are encoded, and the call would reach another resource.
  if (ids.some((id) => /^\.{0,2}$/.test(id))) {
    throw new Problem({ detail: "An id cannot be empty, “.” or “..”." });
  }
  return String.raw(literals, ...ids.map(encodeURIComponent));
}

export class Api {
  #key;
  #onUnauthorized;

  constructor(key, onUnauthorized) {
    this.#key = key;
    this.#onUnauthorized = onUnauthorized;
  }

  get(address, query = {}, signal = undefined) {
    return this.#json("GET", `${address}?${new URLSearchParams(query)}`, { signal });
  }

  post(address, fields) {
    const body = new Blob([JSON.stringify(fields)], { type: "application/json" });
    return this.#json("POST", address, { body });
  }

  delete(address) {
    return this.#send("DELETE", address);
  }

  download(address, signal = undefined) {
    return this.#send("GET", address, { signal });
  }

  upload(address, files, { fields = {}, ...options } = {}) {
    const body = new FormData();
    for (const file of files) body.append("video", file, "video");
    for (const [name, value] of Object.entries(fields)) body.append(name, value);
    return this.#json("POST", address, { body, ...options });
  }

  async all(address) {
    let page = await this.get(address);
    const items = page.items;
    while (page.next_cursor) {
      page = await this.get(address, { cursor: page.next_cursor });
      items.push(...page.items);
    }
    return items;
  }

  async #json(...request) {
    return JSON.parse(await (await this.#send(...request)).text());
  }

  async #send(method, address, { headers, ...options } = {}) {
    const authorized = { ...headers, Authorization: `Bearer ${this.#key}` };
    const request = await transfer(method, `v1/${address}`, authorized, options);
    if (request.status < 300) return request.response;
    const problem = await problemOf(request);
    if (problem.code === "unauthorized") this.#onUnauthorized(problem);
    throw problem;
  }
}

// XMLHttpRequest, because fetch cannot report an upload's progress.
function transfer(method, url, headers, { body, onProgress, signal }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "blob";
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onload = () => resolve(request);
    request.onabort = () => reject(signal.reason);
    request.onerror = () =>
      reject(new Problem({ detail: "The service did not answer. Check the connection." }));
    signal?.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

async function problemOf(request) {
  if (request.getResponseHeader("Content-Type") === "application/problem+json") {
    return new Problem(JSON.parse(await request.response.text()));
  }
  return new Problem({ detail: `A proxy before the service answered HTTP ${request.status}.` });
}
