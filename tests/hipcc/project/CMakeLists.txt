cmake_minimum_required(VERSION 3.21)
project(scale LANGUAGES ${LANGUAGE})

add_library(scale SHARED scale.hip)
add_executable(program main.hip)
set_source_files_properties(scale.hip main.hip PROPERTIES LANGUAGE ${LANGUAGE})
find_package(rocwmma REQUIRED)
target_link_libraries(scale hip::device)
target_link_libraries(program scale roc::rocwmma)
