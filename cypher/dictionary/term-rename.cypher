MATCH (t:Term {key: $key}) WHERE $key = $set.key OR NOT EXISTS { (:Term {key: $set.key}) }
SET t += $set, t.updatedBy = $by, t.updatedAt = timestamp()
SET t.search = reduce(terms = $marker, k IN [k IN keys(t) WHERE k STARTS WITH 'words:'] | terms + ' ' + t[k])
RETURN count(*) AS renamed
