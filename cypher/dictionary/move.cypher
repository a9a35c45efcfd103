// Moves annotations to other elements, with their terms and links. One that is in the way stays, and so does this.
UNWIND $rows AS row
MATCH (a:Annotation {key: row.from}) WHERE NOT EXISTS { (:Annotation {key: row.set.key}) }
SET a += row.set
FOREACH (_ IN CASE WHEN $by IS NOT NULL THEN [1] END | SET a.updatedBy = $by, a.updatedAt = timestamp())
RETURN count(*) AS moved
