# Each directory compiles as one translation unit. Parsing library headers is most of the cost of compiling and
# linting, so this makes both several times faster. File-local names must be unique within a directory.

# Sets `result` to the directories at or below `root` that hold sources, relative to the project.
function(trimtab_source_directories result root)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${root}/*.cpp)
  list(TRANSFORM sources REPLACE "/[^/]+$" "")
  list(REMOVE_DUPLICATES sources)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Adds the sources directly inside `directory` to `target`.
function(trimtab_add_directory target directory)
  file(GLOB lines CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${directory}/*.cpp)
  list(TRANSFORM lines REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" text ${lines})
  string(REPLACE "/" "_" name ${directory})
  set(unit ${PROJECT_BINARY_DIR}/units/${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}" @ONLY)
  target_sources(${target} PRIVATE ${unit})
endfunction()

# Defines the static library trimtab_<name> from all sources at or below `root`.
function(trimtab_library name root)
  add_library(trimtab_${name} STATIC)
  add_library(trimtab::${name} ALIAS trimtab_${name})
  set_target_properties(trimtab_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(trimtab_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                    $<INSTALL_INTERFACE:include/trimtab>)
  trimtab_source_directories(directories ${root})
  foreach(directory IN LISTS directories ITEMS)
    trimtab_add_directory(trimtab_${name} ${directory})
  endforeach()
  if(NOT directories)
    trimtab_add_directory(trimtab_${name} ${root})
  endif()
endfunction()
