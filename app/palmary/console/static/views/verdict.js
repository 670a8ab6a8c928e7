// Put a decision into words. A high score is an estimate, so it is never quoted as odds.

import { cropImage } from "../capture/inspection.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { currentGallery, may } from "../session.js";
import { name, table } from "../widgets.js";
import { HANDS, odds } from "../words.js";
import { subjectLink } from "./subjects.js";

const LOOKS = {
  match: ["good", "good", "Match"],
  no_match: ["plain", "none", "No match"],
  ambiguous: ["warn", "warning", "Ambiguous"],
};

/** `claim` is the subject's id if the search was among their palms only. */
export function verdict(reply, crop, claim) {
  const { decision, match, threshold, candidates } = reply;
  const score = (match ?? candidates[0])?.score;
  const picture = crop && h("figure", cropImage(crop), h("figcaption", "The crop"));
  return [
    banner(...LOOKS[decision], headline(reply, claim), picture),
    score != null && gauge(score, threshold, LOOKS[decision][0]),
    h("p", explanation(decision, score, threshold)),
    h("small", caveat(decision)),
    candidates.length > 0 && closest(candidates, threshold, decision === "ambiguous"),
  ];
}

export function noVerdict(message) {
  return [banner("bad", "warning", "Not searched", h("h2", "No answer")), h("p", message)];
}

function banner(tone, sign, label, title, picture) {
  return h(`div.verdict.${tone}`, h("div", h("span.outcome", icon(sign), label), title), picture);
}

function headline({ decision, match }, claim) {
  if (decision === "ambiguous") return h("h2", "More than one subject fits");
  if (!match) return h("h2", claim ? ["Not recognised as ", name(claim)] : "Not recognised");
  const who = may("manage") ? subjectLink(match.subject) : name(match.subject);
  return [h("h2", who), match.hand !== "unspecified" && h("p", HANDS[match.hand])];
}

function explanation(decision, score, threshold) {
  const bar = `the threshold of ${figure(threshold)}`;
  if (decision === "match") return `The score of ${figure(score)} passes ${bar}.`;
  if (decision === "ambiguous") {
    return `Two subjects pass ${bar} and neither clearly leads, so no name is given. If they are one person, merge them.`;
  }
  const best = score < threshold ? `The best score, ${figure(score)}, is under` : "No palm passes";
  return `${best} ${bar}. Either this palm is not enrolled, or the image is too unlike its samples.`;
}

function caveat(decision) {
  const fpir = currentGallery()?.fpir;
  const rate = fpir
    ? `at most ${odds(fpir)} searches`
    : "only the gallery's accepted share of searches";
  const aim = `The threshold aims to give a name in ${rate} by strangers. That is an estimate, and your camera may differ.`;
  return decision === "match" ? `${aim} A match does not prove that a living hand was shown.` : aim;
}

function gauge(score, threshold, tone) {
  const end = Math.max(2 * threshold, 1.05 * score);
  const [bar, mark] = [
    h(`div.level.${tone}`),
    h("div.mark", h("span", `Threshold ${figure(threshold)}`)),
  ];
  bar.style.width = `${(100 * Math.max(score, 0)) / end}%`;
  mark.style.left = `${(100 * threshold) / end}%`;
  const label = h("div.bar", h("span.muted", "Score"), h("strong", figure(score)));
  return h("div.gauge", { "aria-hidden": "true" }, label, h("div.track", bar, mark));
}

function closest(candidates, threshold, open) {
  const row = ({ subject, hand, score }) => [
    subjectLink(subject),
    HANDS[hand],
    `${figure(score)}, ${score >= threshold ? "passes" : "does not pass"}`,
  ];
  const rows = table(["Subject", "Hand", "Score"], candidates.map(row));
  return h("details", { open }, h("summary", "Closest palms"), rows);
}

function figure(score) {
  return score.toFixed(1);
}
