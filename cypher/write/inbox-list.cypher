MATCH (parcel:Inbox {project: $project})
RETURN parcel.key AS key, parcel.size AS size ORDER BY parcel.receivedAt
