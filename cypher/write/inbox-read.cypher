MATCH (parcel:Inbox {project: $project}) WHERE parcel.key IN $keys RETURN parcel.text AS text
