// Gather the images of one palm, from files or the camera, and show what the service sees in each.

import { demoProbes } from "../demo.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { currentGallery } from "../session.js";
import { button, field, name, segments, select, toast } from "../widgets.js";
import { BANDS } from "../words.js";
import { camera } from "./camera.js";
import { dropZone } from "./drop.js";
import { cropImage, inspect } from "./inspection.js";

const MOST_IMAGES = 32;
const PICTURES_TO_ENROL = 3;
const INPUTS = { auto: "Hand or crop", hand: "A whole hand", roi: "A ready crop" };

/** For an enrolment, images add up. For a search, new ones take the place of the last. */
export class CapturePanel {
  shots = [];
  #list = h("ul.shots", { "aria-label": "Images", "aria-live": "polite" });
  #source = h("div.stack");
  #filming = new AbortController();

  constructor(purpose, signal, onchange) {
    Object.assign(this, { purpose, signal, onchange });
    const { bands = [] } = currentGallery() ?? {};
    const usual = bands.includes("white") ? "white" : (bands[0] ?? "white");
    this.band = select(BANDS, usual);
    this.input = select(INPUTS, "auto", { onchange: () => this.#changed(this.shots) });
    const sources = { files: "Files", camera: "Camera" };
    const choose = ({ target }) => this.#open(target.value);
    this.element = h(
      "section.card.stack",
      h("div.bar", h("h2", "Images"), segments("Source", "source", sources, "files", choose)),
      this.#source,
      this.#list,
      h(
        "div.pair",
        field("Band of new images", this.band, "White is any ordinary camera."),
        field("Images show", this.input),
      ),
    );
    this.#open("files");
  }

  clear() {
    this.shots = [];
    this.#changed([]);
  }

  #open(source) {
    this.#filming.abort();
    this.#filming = new AbortController();
    const use = (files) => this.#add(files);
    if (source === "files") {
      fill(this.#source, dropZone(use), this.purpose === "identify" && demoProbes(use));
      return;
    }
    const signal = AbortSignal.any([this.signal, this.#filming.signal]);
    const judge = (file) =>
      inspect({ band: this.band.value, file }, this.purpose, this.input.value);
    // One search for each showing of a hand: every further one is another chance for a stranger.
    const wanted = (taken) =>
      this.purpose === "enrol" ? Math.max(taken, this.shots.length) < PICTURES_TO_ENROL : !taken;
    // The answer about the last person must not stand beside the next one's hand.
    const arrived = () => this.purpose === "identify" && this.clear();
    fill(this.#source, camera({ signal, judge, use, wanted, arrived }));
  }

  #add(files) {
    const kept = this.purpose === "enrol" ? this.shots : [];
    if (kept.length + files.length > MOST_IMAGES) {
      toast(`Give up to ${MOST_IMAGES} images, all of one palm.`, "bad");
      return;
    }
    const added = files.map((file) => ({ file, band: this.band.value }));
    this.shots = [...kept, ...added];
    this.#changed(added);
  }

  #changed(shots) {
    for (const shot of shots) {
      const inspection = (shot.inspection = inspect(shot, this.purpose, this.input.value));
      shot.row ??= this.#row(shot);
      shot.row.show(null);
      inspection.then((seen) => inspection === shot.inspection && shot.row.show(seen));
    }
    this.#draw();
    this.onchange?.();
  }

  #draw() {
    const rows = this.shots.map(({ row }) => row.element);
    // Rows that stay are left in place, so that none loses the focus.
    for (const row of [...this.#list.children]) if (!rows.includes(row)) row.remove();
    this.#list.append(...rows.filter((row) => !row.parentNode));
  }

  #row(shot) {
    const [picture, status] = [h("div.thumb"), h("small")];
    const band = select(BANDS, shot.band, {
      "aria-label": `Band of ${shot.file.name}`,
      onchange: () => {
        shot.band = band.value;
        this.#changed([shot]);
      },
    });
    const remove = () => {
      this.shots = this.shots.filter((other) => other !== shot);
      this.#changed([]);
      this.band.focus();
    };
    const close = button(icon("close"), remove, {
      look: "quiet",
      "aria-label": `Remove ${shot.file.name}`,
    });
    const show = (seen) => {
      const found = seen?.input === "hand" ? "Palm found in a whole hand" : "Taken as a ready crop";
      fill(picture, seen && (seen.crop ? cropImage(seen.crop) : icon("warning")));
      fill(status, seen ? (seen.advice ?? found) : "Checking…");
      status.className = seen ? (seen.advice ? "bad" : "good") : "";
    };
    return {
      element: h("li", picture, h("div.about", name(shot.file.name), status), band, close),
      show,
    };
  }
}
