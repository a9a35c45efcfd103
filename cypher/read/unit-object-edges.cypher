// The edges that end at each unit. One that starts at a part, such as a task's call, is given as its object's.
MATCH (n:Element) WHERE n.key IN $keys
MATCH (n)<-[r]-(start) WHERE NOT type(r) IN ['CONTAINS', 'WRITES', 'INFLUENCES']
OPTIONAL MATCH (object:Element {key: start.object})
WITH n, r, coalesce(object, start) AS m ORDER BY n.id, m.id, type(r), r.via
RETURN [@element, [m.id, m.kind, m.name, m.path, null], @link] AS row
