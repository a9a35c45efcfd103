/** The tabs that GraphiQL opens with. A test checks each against the schema. */
export const examples = [
  {
    query: `# Find an element by any part of its name, or by a dotted suffix such as dbo.Orders.Total.
# Run a query with Ctrl-Enter; the book on the left documents every field.
query Search($text: String!) {
  search(text: $text) {
    elements { id name kind path }
  }
}
`,
    variables: '{ "text": "order" }',
  },
  {
    query: `# Where does it come from? Put an id from the Search tab in the variables below.
query Lineage($id: ID!) {
  lineage(id: $id) {
    elements { id kind path }
    edges { from to type }
    truncated
  }
}
`,
    variables: '{ "id": "" }',
  },
  {
    query: `# What breaks if it changes? Put an id from the Search tab in the variables below.
query Impact($id: ID!) {
  reverseLineage(id: $id) {
    elements { id kind path }
    edges { from to type }
    truncated
  }
}
`,
    variables: '{ "id": "" }',
  },
];
