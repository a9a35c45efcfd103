MATCH (s:Schedule {id: $id, nextAt: $due}) SET s.nextAt = $next
