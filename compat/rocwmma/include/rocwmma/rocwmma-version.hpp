/* The release of rocWMMA whose bits these headers give. Its releases sum k in different orders,
 * and -DSOFTMMA_ROCWMMA_VERSION=16 or 17 chooses that of 1.6 or 1.7. */
#ifndef SOFTMMA_ROCWMMA_VERSION_HPP
#define SOFTMMA_ROCWMMA_VERSION_HPP

#include <string>

#ifndef SOFTMMA_ROCWMMA_VERSION
#define SOFTMMA_ROCWMMA_VERSION 22
#endif
#if SOFTMMA_ROCWMMA_VERSION != 16 && SOFTMMA_ROCWMMA_VERSION != 17 && SOFTMMA_ROCWMMA_VERSION != 22
#error "SOFTMMA_ROCWMMA_VERSION is 16, 17 or 22"
#endif

#define ROCWMMA_VERSION_MAJOR (SOFTMMA_ROCWMMA_VERSION / 10)
#define ROCWMMA_VERSION_MINOR (SOFTMMA_ROCWMMA_VERSION % 10)
#define ROCWMMA_VERSION_PATCH 0

inline std::string rocwmma_get_version() {
    return std::to_string(ROCWMMA_VERSION_MAJOR) + "." + std::to_string(ROCWMMA_VERSION_MINOR) +
           ".0";
}

#endif
