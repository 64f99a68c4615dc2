# tickmark @VERSION@, built for @PLATFORM@.
#
#   tickmark::tickmark   the header and the archive
#   tickmark::functions  those and the hooks, with -finstrument-functions for the target that links it
#   tickmark::ogc        on the GameCube and Wii, the first two and the libogc glue, which is compiled as C

if(TARGET tickmark::tickmark)
  return()
endif()

get_filename_component(_tickmark_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

# The archive is one object, so without --gc-sections a program would get all of it.
add_library(tickmark::tickmark STATIC IMPORTED)
set_target_properties(tickmark::tickmark PROPERTIES
  IMPORTED_LOCATION "${_tickmark_prefix}/lib/libtickmark.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_tickmark_prefix}/include"
  INTERFACE_LINK_OPTIONS "-Wl,--gc-sections")

add_library(tickmark::functions INTERFACE IMPORTED)
set_target_properties(tickmark::functions PROPERTIES
  INTERFACE_SOURCES "${_tickmark_prefix}/share/tickmark/tickmark_functions.c"
  INTERFACE_COMPILE_OPTIONS "-finstrument-functions"
  INTERFACE_LINK_LIBRARIES tickmark::tickmark)

if(EXISTS "${_tickmark_prefix}/share/tickmark/tickmark_ogc.c")
  add_library(tickmark::ogc INTERFACE IMPORTED)
  set_target_properties(tickmark::ogc PROPERTIES
    INTERFACE_SOURCES "${_tickmark_prefix}/share/tickmark/tickmark_ogc.c"
    INTERFACE_LINK_LIBRARIES tickmark::tickmark)
endif()

unset(_tickmark_prefix)
