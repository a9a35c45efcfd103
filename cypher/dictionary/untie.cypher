// Takes a term off an element, when $type is null, or else removes a business link.
MATCH (a:Annotation {key: $from})-[r:ASSOCIATED_WITH|BUSINESS_LINK]->({key: $to})
WHERE coalesce(r.type, '') = coalesce($type, '')
DELETE r
SET a.updatedBy = $by, a.updatedAt = timestamp()
RETURN count(*) AS removed
