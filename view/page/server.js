// Requests to mote. Paths are relative, so each carries the token of the page's own address.

/** @typedef {Record<string, string | number>} Query */

/**
 * Returns null if the server has nothing to give just now, or cannot be reached.
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 */
export async function request(path, query = {}, options = {}) {
  const parameters = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`${path}?${parameters}`, options).catch(() => null);
  return response && response.status === 200 ? response : null;
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} options
 */
export async function requestJson(path, query = {}, options = {}) {
  const response = await request(path, query, options);
  return response && response.json().catch(() => null);
}

/**
 * @param {string} path
 * @param {Query} query
 */
export async function requestFloats(path, query) {
  const response = await request(path, query);
  return response && response.arrayBuffer().then((bytes) => new Float32Array(bytes), () => null);
}

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Returns a function that starts `work`, or has it run once more if it is under way. So requests never queue up, and
 * the last one is always for the present.
 * @param {() => Promise<unknown>} work
 */
export function coalesced(work) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}
