# Makes a text file, named from the project's root, into a string literal that #include "FILE.inc" gives.
function(embed_text file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${file})
  file(READ ${PROJECT_SOURCE_DIR}/${file} text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endfunction()
