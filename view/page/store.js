// Fetches and decodes pictures, and keeps the recent ones.

import {request, requestFloats} from "./server.js";

/** JPEGs are kept so that a loop crosses a slow connection only once. */
const maxJpegBytes = 400e6;
const maxDecoded = 20;

/** @typedef {{ layer: string, exposure: number, hasGuides: boolean }} Look */

/**
 * @param {Listed} listed
 * @param {Look} look
 */
export const keyOf = (listed, look) => JSON.stringify([listed.id, look.layer, look.exposure, look.hasGuides]);

export class PictureStore {
  constructor() {
    /** @type {Map<string, { blob: Blob, info: PictureInfo }>} */
    this.jpegs = new Map();
    this.jpegBytes = 0;
    /** @type {Map<string, Picture>} */
    this.decoded = new Map();
    /** @type {Map<string, Promise<Picture | null>>} */
    this.loading = new Map();
  }

  /**
   * Resolves to null if the server no longer has the picture.
   * @param {Listed} listed
   * @param {Look} look
   * @returns {Promise<Picture | null>}
   */
  async load(listed, look) {
    const key = keyOf(listed, look);
    const known = this.decoded.get(key) || this.loading.get(key);
    if (known) return known;
    const loading = this.decode(listed, look).catch(() => null);
    this.loading.set(key, loading);
    const picture = await loading;
    this.loading.delete(key);
    if (picture) this.decoded.set(key, picture);
    return picture;
  }

  /**
   * Frees the oldest decoded pictures.
   * @param {(Picture | null)[]} inUse
   */
  trim(inUse) {
    for (const [key, picture] of this.decoded) {
      if (this.decoded.size <= maxDecoded) return;
      if (inUse.includes(picture)) continue;
      picture.bitmap.close();
      this.decoded.delete(key);
    }
  }

  /**
   * @param {Listed} listed
   * @param {Look} look
   * @returns {Promise<Picture | null>}
   */
  async decode(listed, look) {
    const [jpeg, guides] = await Promise.all([
      this.fetchJpeg(listed, look),
      look.hasGuides ? requestFloats("guides", {picture: listed.id}) : null,
    ]);
    return jpeg && {
      ...listed,
      ...jpeg.info,
      key: keyOf(listed, look),
      layer: look.layer,
      guides,
      bitmap: await createImageBitmap(jpeg.blob)
    };
  }

  /**
   * @param {Listed} listed
   * @param {Look} look
   */
  async fetchJpeg(listed, look) {
    const key = keyOf(listed, {...look, hasGuides: false});
    const known = this.jpegs.get(key);
    if (known) return known;
    const response = await request("picture", {picture: listed.id, layer: look.layer, exposure: look.exposure});
    if (!response) return null;
    const jpeg = {info: JSON.parse(response.headers.get("X-Picture") || ""), blob: await response.blob()};
    if (!this.jpegs.has(key)) this.jpegBytes += jpeg.blob.size;
    this.jpegs.set(key, jpeg);
    for (const [oldKey, old] of this.jpegs) {
      if (this.jpegBytes <= maxJpegBytes) break;
      this.jpegBytes -= old.blob.size;
      this.jpegs.delete(oldKey);
    }
    return jpeg;
  }
}
