MATCH (parcel:Inbox) WHERE parcel.receivedAt <= timestamp() - $age RETURN DISTINCT parcel.project AS project
