/** The tabs that GraphiQL opens with. A test checks each against the schema. */
export const examples = [
  {
    query: `# Find an element by any part of its name, or by a dotted suffix such as dbo.Orders.Total.
# Run a query with Ctrl-Enter; the book on the left documents every field.
query Search {
  search(text: "order") {
    elements { id name kind path }
  }
}
`,
  },
  {
    query: `# Where does it come from? Put an id from the Search tab in place of ID.
query Lineage {
  lineage(id: "ID") {
    elements { id kind path }
    edges { from to type }
    truncated
  }
}
`,
  },
  {
    query: `# What breaks if it changes? Put an id from the Search tab in place of ID.
query Impact {
  reverseLineage(id: "ID") {
    elements { id kind path }
    edges { from to type }
    truncated
  }
}
`,
  },
];
