add_layer(store USES domain PRIVATE SQLiteCpp SQLite::SQLite3)
