/* Formats what a kernel's printf sent. Each argument takes eight bytes, but a string is there in
 * full, padded to a multiple of eight. Whatever the bytes are, nothing outside them is read. */
#ifndef SMM_HIP_PRINTF_H
#define SMM_HIP_PRINTF_H

#include "executor/load/object.h"

/* The format is the first string. Returns the number of characters. */
int smm_print_message(bool to_stderr, const char *bytes, size_t size);

/* The records of -mprintf-kind=buffered, whose constant formats are in the object's metadata. */
void smm_print_records(const char *bytes, size_t size, const smx_object *object);

#endif
