CREATE (:Inbox:InProject {key: $key, project: $project, size: $size, text: $text, receivedAt: timestamp()})
