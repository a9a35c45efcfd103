// Those that ended within the last $window milliseconds.
MATCH (r:Run) WHERE r.status IN ['failed', 'refused'] AND r.finishedAt > timestamp() - $window
RETURN r {.*} AS record ORDER BY r.finishedAt
