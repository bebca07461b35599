embed_text(schema/001_initial.sql)
embed_text(schema/002_left_out_samples.sql)
embed_text(schema/views.sql)

find_sources(sources *.cpp)
add_library(store STATIC ${sources})
target_link_libraries(store PUBLIC core PRIVATE SQLiteCpp SQLite::SQLite3 ${CSV_LIBRARY})
