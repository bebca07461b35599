# Lists the files that match, in this folder and below, so that a new file needs no line in a CMakeLists.txt.
function(find_sources variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
