// The terms that have a word starting with each of $words, or the one with $key.
MATCH (t:Term {project: $project})
WHERE ($key IS NULL OR t.key = $key) AND all(word IN $words WHERE t.search CONTAINS ' ' + word)
WITH t ORDER BY toLower(t.name)
WITH collect(t) AS found
RETURN size(found) AS total, COLLECT { UNWIND found[$offset..$offset + $first] AS t RETURN @term } AS items
