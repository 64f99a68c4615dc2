cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(tickmark 999 CONFIG QUIET)
if(tickmark_FOUND)
  message(FATAL_ERROR "tickmark ${tickmark_VERSION} passes for a later version")
endif()
find_package(tickmark 0.1 CONFIG REQUIRED)
# As two parts of one project would.
find_package(tickmark CONFIG REQUIRED)

add_compile_options(-Wall -Wextra -Werror -pedantic)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE tickmark::tickmark)

add_executable(instrumented main.c)
target_link_libraries(instrumented PRIVATE tickmark::functions)

if(HAS_GLUE)
  add_executable(sampled sampled.c)
  target_compile_definitions(sampled PRIVATE TICKMARK_DISABLE)
  target_link_libraries(sampled PRIVATE tickmark::ogc)
endif()
