// Documents that a commit replaced, or that were staged for a commit which never came.
MATCH (d:StagedDocument|DiscardedDocument) WHERE d.project = $project RETURN d.key AS key, d.size AS size
