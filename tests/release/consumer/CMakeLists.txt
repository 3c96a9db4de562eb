cmake_minimum_required(VERSION 3.16)
project(consumer C)

find_package(softmma 0.1 REQUIRED)
foreach(kind softmma static)
  add_executable(${kind} client.c)
  target_link_libraries(${kind} PRIVATE softmma::${kind})
endforeach()
