MATCH (v:SavedView {project: $project, id: $id}) DELETE v
