# softmma's stand-in for rocWMMA's package. The headers need its hipcc as the compiler.
include("${CMAKE_CURRENT_LIST_DIR}/../hip/hip-config.cmake")

if(NOT TARGET roc::rocwmma)
  add_library(roc::rocwmma INTERFACE IMPORTED)
  set_target_properties(roc::rocwmma PROPERTIES INTERFACE_LINK_LIBRARIES hip::device)
endif()
