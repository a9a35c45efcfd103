// Follows a MATCH of n. A backup leaves out only what is computed, and the workers' records of work under way.
WHERE NOT n:Element|Diagnostic|Overview|Usage|Lease|Worker|WaitingReader|StagedDocument|DiscardedDocument|Migration
  AND NOT (n:Run AND n.status IN ['queued', 'running'])
