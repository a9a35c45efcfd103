MATCH (s:Schedule {project: $project, id: $id}) DELETE s RETURN count(*) AS deleted
