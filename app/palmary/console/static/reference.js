// Start Swagger UI on this service's description.

const spec = await (await fetch("openapi.json")).json();
// A proxy may serve Palmary under a path.
spec.servers = [{ url: new URL(".", location).href.replace(/\/$/, "") }];

for (const operation of Object.values(spec.paths).flatMap(Object.values)) {
  const form = operation.requestBody?.content["multipart/form-data"]?.schema;
  if (form) form.properties = Object.fromEntries(fieldsToTry(form));
}

/** Put what must be filled in first, give each band a file picker, and leave the rest blank. */
function fieldsToTry({ properties, required = [] }) {
  const rank = ([name, { type }]) => (required.includes(name) ? 0 : type === "array" ? 1 : 2);
  const fields = Object.entries(properties).sort((a, b) => rank(a) - rank(b));
  return fields.map(([name, { anyOf = [], ...field }]) => {
    if (field.type === "array") return [name, { ...field, default: [""] }];
    // Swagger UI would make up a value, and send it.
    const blank = !required.includes(name) && field.default == null && { example: "" };
    return [name, { ...anyOf[0], ...field, ...blank }];
  });
}

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

SwaggerUIBundle({
  spec,
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
});
