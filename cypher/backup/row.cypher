WITH n, n:Document|Inbox AS bulky
RETURN elementId(n) AS id, labels(n) AS labels, bulky, CASE WHEN bulky AND $texts THEN n.text END AS text,
  [name IN keys(n) WHERE NOT (bulky AND name = 'text') | [name, n[name]]] AS properties,
  [(n)-[r]->(m) | [type(r), elementId(m), properties(r)]] AS edges
