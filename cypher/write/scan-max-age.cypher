MATCH (s:Scan {key: $key}) SET s.maxAge = $maxAge RETURN count(s) AS found
