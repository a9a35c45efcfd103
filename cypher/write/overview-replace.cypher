MERGE (o:Overview {project: $project}) SET o:InProject, o.json = $json
