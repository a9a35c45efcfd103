MATCH (d:StagedDocument|DiscardedDocument) WHERE d.project = $project AND d.key IN $rows
DELETE d
