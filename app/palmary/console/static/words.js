// The service's terms and figures, as people read them.

export const BANDS = {
  white: "White",
  blue: "Blue",
  green: "Green",
  red: "Red",
  nir: "Near infrared",
};
export const HANDS = { left: "Left hand", right: "Right hand", unspecified: "Hand not stated" };

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

export function odds(chance) {
  return `1 in ${(1 / chance).toLocaleString("en", { maximumSignificantDigits: 3 })}`;
}

export function when(time) {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

export function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}
