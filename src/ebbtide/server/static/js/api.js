// Calling the HTTP API, which is all that the app knows of the server.

class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may well work in a moment. */
  get passing() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** Who is studying; filled in at start-up. */
export const me = { learner: null, signed_in: false };

/** Add the parameters that have a value to a path. A path with no leading slash is the learner's own. */
export function url(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null && value !== ""));
  const full = path.startsWith("/") ? path : `/v1/learners/${encodeURIComponent(me.learner)}/${path}`;
  return full.replace(/\/$/, "") + `?${given}`.replace(/\?$/, "");
}

async function call(method, address, body) {
  const raw = body instanceof Blob;
  const headers = { "Content-Type": raw ? "application/octet-stream" : "application/json" };
  let response, text;
  try {
    response = await fetch(address, { method, headers, body: raw ? body : JSON.stringify(body) });
    text = await response.text();
  } catch {
    throw new ApiError(0, "The server cannot be reached. Is ebbtide still running?");
  }
  const result = response.headers.get("Content-Type") === "application/json" && text ? JSON.parse(text) : null;
  if (!response.ok) throw new ApiError(response.status, result?.error.message ?? response.statusText);
  return result;
}

export const api = {
  get: (path, query) => call("GET", url(path, query)),
  post: (path, body, query) => call("POST", url(path, query), body),
  put: (path, body, query) => call("PUT", url(path, query), body),
  patch: (path, body, query) => call("PATCH", url(path, query), body),
  delete: (path, query) => call("DELETE", url(path, query)),
};

/** Make an id for an answer. `crypto.randomUUID` is missing on plain HTTP, as on a home network. */
export function newId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

/** The parts of a question that go back with its response. */
export const asShown = ({ prompt, answer, p, ...rest }) => rest;
