/* The data types that HIP's libraries name in their interfaces. */
#ifndef SOFTMMA_HIP_LIBRARY_TYPES_H
#define SOFTMMA_HIP_LIBRARY_TYPES_H

typedef enum hipDataType {
    HIP_R_8F_E4M3 = 28,
    HIP_R_8F_E5M2 = 29,
    HIP_R_8F_E4M3_FNUZ = 1000,
    HIP_R_8F_E5M2_FNUZ = 1001
} hipDataType;

typedef enum hipLibraryPropertyType {
    HIP_LIBRARY_MAJOR_VERSION = 0,
    HIP_LIBRARY_MINOR_VERSION = 1,
    HIP_LIBRARY_PATCH_LEVEL = 2
} hipLibraryPropertyType;

#endif
