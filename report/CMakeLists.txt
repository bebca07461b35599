add_layer(report USES analysis PRIVATE PkgConfig::smartcols)

# The HTML page embeds its style, its scripts and dygraphs.
embed_text(*.css *.js)

find_path(DYGRAPHS_FOLDER dygraph.min.js PATHS /usr/share/javascript/dygraphs NO_CMAKE_FIND_ROOT_PATH REQUIRED
  DOC "The folder that holds dygraph.min.js and dygraph.min.css (libjs-dygraphs)")
find_file(DYGRAPHS_LICENCE copyright PATHS /usr/share/doc/libjs-dygraphs NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED
  DOC "The licence notice of dygraphs")

foreach(file ${DYGRAPHS_FOLDER}/dygraph.min.js ${DYGRAPHS_FOLDER}/dygraph.min.css ${DYGRAPHS_LICENCE})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  # A browser's tools would try to fetch the source map.
  string(REGEX REPLACE "/[/*]# sourceMappingURL=[^\n]*" "" text "${text}")
  set(name licence)
  if(NOT file STREQUAL DYGRAPHS_LICENCE)
    cmake_path(GET file FILENAME name)
  endif()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/dygraphs/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endforeach()
