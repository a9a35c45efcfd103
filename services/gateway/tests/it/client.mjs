// Builds a schema by introspection, checks it and the documented queries against it, and runs one query.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as graphql from "graphql";

const [url, token, project, root] = process.argv.slice(1);

async function ask(query, variables) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`${url}/graphql`, { method: "POST", headers, body: JSON.stringify({ query, variables }) });
  const { data, errors } = await response.json();
  assert.equal(errors, undefined);
  return data;
}

const schema = graphql.buildClientSchema(await ask(graphql.getIntrospectionQuery()));
assert.deepEqual(graphql.validateSchema(schema), []);

for (const page of ["api", "views", "flows"]) {
  for (const [, query] of readFileSync(`${root}/docs/${page}.md`, "utf8").matchAll(/```graphql\n(.*?)```/gs)) {
    assert.deepEqual(graphql.validate(schema, graphql.parse(query)), [], query);
  }
}

// Every field of an element that takes no selection, as a generator of clients would ask for them.
const fields = Object.values(schema.getType("LineageElement").getFields());
const leaves = fields.filter((field) => graphql.isLeafType(graphql.getNamedType(field.type))).map((field) => field.name);
const query = `query($id: ID!, $project: String) { lineage(id: $id, project: $project, depth: 1) { elements { ${leaves} } } }`;
assert.deepEqual(graphql.validate(schema, graphql.parse(query)), []);
const { lineage } = await ask(query, { id: "db:dw/v/x", project });
console.log(lineage.elements.map((element) => element.path).join(" "));
