SELECT owner, view_name, text FROM all_views
