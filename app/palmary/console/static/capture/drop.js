// Take files by drop or from the file picker.

import { h } from "../dom.js";
import { icon } from "../icons.js";

export function dropZone(use) {
  const take = (files) => files.length && use([...files]);
  const picker = h("input.unseen", {
    type: "file",
    multiple: true,
    onchange() {
      take(picker.files);
      // Or choosing the same file again would do nothing.
      picker.value = "";
    },
  });
  const hover = (on) => void zone.classList.toggle("hover", on);
  const zone = h(
    "label.drop",
    {
      ondragover: () => hover(true),
      ondragleave: () => hover(false),
      ondrop(event) {
        hover(false);
        take(event.dataTransfer.files);
      },
    },
    picker,
    icon("upload"),
    h("strong", "Drop images of one palm, or choose files"),
    h("small", "A whole open hand on a plain background, or a ready crop"),
  );
  return zone;
}
