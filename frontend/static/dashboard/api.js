/** Calls to the REST API, under the session cookie. A refusal is thrown with its `detail`. */

import { Refusal } from "./problems.js";

const SIGNED_OUT = "You have been signed out. Nothing on this page is lost.";

/**
 * @param {number} status
 * @param {{detail?: string, fields?: Record<string, string>} | null} reply Null if it was not JSON.
 */
export function refusal(status, reply) {
  const detail = reply?.detail ?? `The server answered with status ${status}.`;
  return new Refusal(status === 401 ? SIGNED_OUT : detail, status, reply?.fields ?? {});
}

/**
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

/**
 * @param {string} method
 * @param {string} address
 * @param {object} body
 * @returns {Promise<Record<string, any>>}
 */
export async function send(method, address, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await request(address, { method, headers, body: JSON.stringify(body) });
  return response.status === 204 ? {} : response.json();
}

/**
 * Show a picture that the API draws. It is fetched, because an <img> hides the cause of a refusal.
 * @param {HTMLImageElement} image
 * @param {string} address
 * @param {Record<string, any>} parameters Null ones are left out.
 */
export async function draw(image, address, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== null);
  const source = `${address}?${new URLSearchParams(given)}`;
  if (image.dataset.source === source) return;
  const reader = new FileReader();
  reader.readAsDataURL(await (await request(source)).blob());
  await new Promise((loaded) => reader.addEventListener("load", loaded));
  image.src = String(reader.result);
  image.dataset.source = source;
}
