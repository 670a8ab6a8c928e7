// Ask the service what it sees in one image.

import { call, withImages } from "../api.js";
import { h } from "../dom.js";

/** Return the `crop` if a palm was found, and `advice` if the image will not do for the purpose. */
export async function inspect(shot, purpose, input) {
  try {
    const [image] = (await call("POST", "v1/inspect", { body: withImages([shot], { input }) }))
      .images;
    return { crop: image.crop, input: image.input, advice: image.refusals[purpose][0]?.advice };
  } catch (error) {
    const { errors, retry_after: wait } = error.problem;
    const refused = error.kind === "image-refused";
    return { advice: refused ? errors[0].message : error.message, wait };
  }
}

export function cropImage(crop) {
  return h("img.crop", { src: `data:image/png;base64,${crop}`, alt: "The crop of the palm" });
}
