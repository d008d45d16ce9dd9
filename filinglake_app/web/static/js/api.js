// Calls to the server.

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function withQuery(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    [value].flat().filter((each) => each || each === 0).map((each) => [name, each]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** The path of a page or a table. `key` is `filing/sequence/number`, and may come from a link. */
export function pathOf(kind, key) {
  const [filing, sequence, number] = key.split("/");
  return `/api/${kind}/${encodeURIComponent(filing)}/${Number(sequence)}/${Number(number)}`;
}

export async function request(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ApiError(0, "The server can’t be reached. Is `filinglake serve` still running?");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `The server said ${response.status}.`);
}

export async function get(path, parameters, signal) {
  return (await request(withQuery(path, parameters), { signal })).json();
}

export function put(path, body) {
  const headers = { "Content-Type": "application/json" };
  return request(path, { method: "PUT", headers, body: JSON.stringify(body) });
}
