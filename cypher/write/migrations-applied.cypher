MATCH (m:Migration) RETURN collect(m.number) AS numbers
