// The webcam: a preview, advice on each frame, and pictures that take themselves, since the
// person at the camera has no hand to spare.

import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { button, notice, select } from "../widgets.js";
import { cropImage } from "./inspection.js";

const PAUSE_MS = 300;
const STEADY_FRAMES = 2;
const SIZE = { width: { ideal: 1280 }, height: { ideal: 960 } };
const HOLD = "Good. Hold still…";
const DONE = "Done. You can lower your hand.";
const FULL = "No new picture was taken. Enrol or remove those below first.";
const FAILURES = {
  NotAllowedError: "The camera is blocked. Allow it for this page in the browser's settings.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera cannot be started. Another program may be using it.",
};

/**
 * Film until `signal` fires. `judge` inspects a frame, and `use` takes a list of files, and
 * `arrived` hears of each new hand.
 * A steady hand is taken unasked while `wanted(pictures taken since it appeared)` holds.
 */
export function camera(options) {
  const element = h("div.stack.tight");
  let filming;

  async function start(deviceId) {
    filming?.abort();
    filming = new AbortController();
    const signal = AbortSignal.any([options.signal, filming.signal]);
    const video = h("video", { autoplay: true, playsinline: true, "aria-label": "Camera preview" });
    const [crop, advice] = [
      h("div.inset"),
      h("div.advice", { role: "status" }, "Starting the camera…"),
    ];
    fill(element, h("div.viewfinder", video, crop), advice);
    try {
      const track = await open(video, deviceId, signal);
      const take = button([icon("camera"), "Take a picture now"], async () =>
        options.use([await frame(video)]),
      );
      element.append(h("div.actions", take, await cameraChoice(track, start)));
      await watch(video, { ...options, signal }, (seen, words) => {
        fill(crop, seen.crop && cropImage(seen.crop));
        advice.classList.toggle("good", !seen.advice);
        // A screen reader would say it again at every change.
        if (advice.textContent !== words) fill(advice, words);
      });
    } catch (error) {
      if (signal.aborted) return;
      filming.abort();
      const message = notice("bad", FAILURES[error.name] ?? error.message);
      fill(
        element,
        message,
        h(
          "div.actions",
          button("Try again", () => void start()),
        ),
      );
    }
  }

  start();
  return element;
}

async function open(video, deviceId, signal) {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers give the camera only to pages on HTTPS or on localhost.");
  }
  const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "environment" };
  const stream = await navigator.mediaDevices.getUserMedia({ video: { ...SIZE, ...which } });
  const [track] = stream.getTracks();
  signal.addEventListener("abort", () => track.stop());
  if (signal.aborted) track.stop();
  // Only the preview is mirrored. A mirrored picture would show another palm.
  video.classList.toggle("mirrored", track.getSettings().facingMode !== "environment");
  video.muted = true;
  video.srcObject = stream;
  await video.play();
  return track;
}

async function cameraChoice(track, start) {
  const devices = await navigator.mediaDevices.enumerateDevices();
  const cameras = devices
    .filter(({ kind }) => kind === "videoinput")
    .map((d) => [d.deviceId, d.label]);
  const attributes = {
    "aria-label": "Which camera",
    onchange: ({ target }) => start(target.value),
  };
  return cameras.length > 1 && select(cameras, track.getSettings().deviceId, attributes);
}

async function watch(video, { judge, use, wanted, arrived, signal }, show) {
  let [steady, taken, absent] = [0, 0, STEADY_FRAMES];
  while (!signal.aborted) {
    if (!video.srcObject.active) throw new Error("The camera was disconnected.");
    const file = document.hidden ? null : await frame(video);
    const seen = file ? await judge(file) : {};
    if (file && !signal.aborted) {
      steady = seen.advice ? 0 : steady + 1;
      if (seen.crop && absent >= STEADY_FRAMES) arrived();
      absent = seen.crop ? 0 : absent + !seen.wait;
      if (absent >= STEADY_FRAMES) taken = 0;
      if (steady >= STEADY_FRAMES && wanted(taken)) {
        [steady, taken] = [0, taken + 1];
        use([file]);
      }
      show(seen, seen.advice ?? (wanted(taken) ? HOLD : taken ? DONE : FULL));
    }
    await new Promise((resume) => setTimeout(resume, seen.wait * 1000 || PAUSE_MS));
  }
}

async function frame(video) {
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0);
  return new File(
    [await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 })],
    "camera.jpg",
  );
}
