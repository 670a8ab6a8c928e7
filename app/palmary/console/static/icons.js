// Line icons on a grid of 24.

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const PATHS = {
  identify: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M11 8q3 2 6 1M7 10q5 1 8 5M7 10q4 3 3.5 7",
  enrol: "M6 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M3 21q0-6 7-6q2 0 3 .5M18 14v6M15 17h6",
  subjects:
    "M5 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M2 21q0-6 7-6t7 6M16 4.5a4 4 0 0 1 0 7M19 15.5q3 1.5 3 5.5",
  galleries: "M12 3l9 5-9 5-9-5zM3 12.5l9 5 9-5M3 16.5l9 5 9-5",
  keys: "M3 16a5 5 0 1 0 10 0a5 5 0 1 0-10 0M11.5 12.5L20 4M17 7l3 3",
  model:
    "M4 7h9M17 7h3M4 17h3M11 17h9M13 7a2 2 0 1 0 4 0a2 2 0 1 0-4 0M7 17a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  activity: `${RING}M12 7v5l3 2`,
  book: "M12 6q-4-3-9-1v14q5-2 9 1q4-3 9-1V5q-5-2-9 1v14",
  leave: "M10 4H5v16h5M10 12h11M17 8l4 4-4 4",
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  camera: "M3 7h4l2-3h6l2 3h4v13H3zM8.5 13a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  good: `${RING}M8 12.5l3 3 5-6`,
  none: `${RING}M8 12h8`,
  warning: "M12 3.5L22 20H2zM12 10v4M12 17v.1",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
