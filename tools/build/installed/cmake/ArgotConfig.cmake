# find_package(Argot) defines:
#
#   Argot::argot      The compiler and the runtime: argot/argot.h and argot/argot.hpp.
#   Argot::backend    The headers for writing a plugin: argot/backend.h and argot/backend.hpp.
#   Argot::cpu        Launches kernels that were compiled ahead of time: argot/cpu.h.
#   Argot::argotc     The compiler, for a custom command.
#   Argot_PLUGIN_DIR  The folder in which the tools and Argot::argot find plugins.

get_filename_component(_argot_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(Argot_PLUGIN_DIR "${_argot_prefix}/lib/argot")

if(NOT TARGET Argot::backend)
  add_library(Argot::backend INTERFACE IMPORTED)
  # The disk cache tells one build of a plugin from another by its build ID.
  set_target_properties(Argot::backend PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_argot_prefix}/include"
    INTERFACE_LINK_OPTIONS "LINKER:--build-id")

  add_library(Argot::argot SHARED IMPORTED)
  set_target_properties(Argot::argot PROPERTIES
    IMPORTED_LOCATION "${_argot_prefix}/lib/libargot.so")
  add_library(Argot::cpu SHARED IMPORTED)
  set_target_properties(Argot::cpu PROPERTIES
    IMPORTED_LOCATION "${_argot_prefix}/lib/libargot-cpu.so")
  set_target_properties(Argot::argot Argot::cpu PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_argot_prefix}/include")

  add_executable(Argot::argotc IMPORTED)
  set_target_properties(Argot::argotc PROPERTIES IMPORTED_LOCATION "${_argot_prefix}/bin/argotc")
endif()
unset(_argot_prefix)
