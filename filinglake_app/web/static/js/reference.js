// The API's documentation, from its OpenAPI description.

import { get } from "./api.js";
import { h } from "./dom.js";
import { message } from "./states.js";
import { listing } from "./tables.js";

export async function referenceView(signal) {
  const { info, paths, components: { schemas } } = await get("/openapi.json", {}, signal);
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })));
  const problems = Object.entries(operations[0].responses).filter(([status]) => status >= 400);
  return h("div.report", null,
    h("h1", null, "HTTP API"),
    h("p.quiet", null, `Version ${info.version} · `, h("a", { href: "/openapi.json" }, "openapi.json")),
    [...Map.groupBy(operations, (each) => each.tags[0])].map(([tag, group]) =>
      h("section", null, h("h2", null, tag), group.map(describe))),
    h("section", null, h("h2", null, "Refusals"),
      listing(["Status", "Meaning"], problems.map(([status, each]) => [status, each.description]))),
    h("section", null, h("h2", null, "Objects"), Object.entries(schemas).map(([name, schema]) =>
      h("details.operation", null, h("summary", null, h("code", null, name)),
        fieldTable(Object.entries(schema.properties ?? {}).map(([field, own]) =>
          ({ name: field, schema: own, required: schema.required?.includes(field) })))))));
}

function describe({ path, method, description, parameters = [], requestBody, responses }) {
  const types = (content = {}) => Object.entries(content)
    .map(([media, { schema }]) => (media === "application/json" ? typeOf(schema) : media)).join(", ");
  return h("details.operation", null,
    h("summary", null, h("b", null, method.toUpperCase()), h("code", null, path), h("span.quiet", null, message(description))),
    parameters.length > 0 && fieldTable(parameters),
    requestBody && h("p", null, "Takes ", h("code", null, types(requestBody.content))),
    h("p", null, "Returns ", h("code", null, types(responses[200]?.content) || "nothing")));
}

function fieldTable(fields) {
  return listing(["Name", "Type", "Default", "Meaning"], fields.map(({ name, schema, required }) => [
    h("code", null, name), typeOf(schema), required ? "required" : JSON.stringify(schema.default),
    message(schema.description ?? ""),
  ]));
}

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.items) return `${typeOf(schema.items)}[]`;
  return schema.enum?.join(" | ") ?? schema.type ?? "any";
}
