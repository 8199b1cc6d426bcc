// CUDA's `vprintf`. It takes only the formats that CUDA documents, so none of OpenCL's own.

#include "scheduler.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ARGUMENTS = 32 };

static char printed[1 << 16];
static size_t printed_length;

// Returns what was printed since the last call.
const char *simulator_take_output(void) {
    printed[printed_length] = 0;
    printed_length = 0;
    return printed;
}

#define PRINT(...)                                                                                                     \
    do {                                                                                                               \
        printed_length += snprintf(printed + printed_length, sizeof printed - printed_length, __VA_ARGS__);            \
        if (printed_length >= sizeof printed) {                                                                        \
            printed_length = 0;                                                                                        \
            fail("too much was printed");                                                                              \
        }                                                                                                              \
    } while (0)

// Each argument lies at a multiple of its size.
static const void *next_argument(const char *arguments, size_t *offset, size_t size) {
    *offset = (*offset + size - 1) / size * size + size;
    return arguments + *offset - size;
}

#define NEXT(type) (*(type const *)next_argument(arguments, &offset, sizeof(type)))

// Returns the number of arguments, as CUDA's does.
int cuda_vprintf(const char *format, const char *arguments) {
    size_t offset = 0;
    int count = 0;
    while (*format) {
        if (*format != '%' || format[1] == '%') {
            PRINT("%c", *format);
            format += *format == '%' ? 2 : 1;
            continue;
        }
        const char *size = format + 1 + strspn(format + 1, "#0+- .123456789");
        bool is_long = *size == 'l';
        const char *conversion = size + (is_long || *size == 'h') + (is_long && size[1] == 'l');
        char specifier[64];
        snprintf(specifier, sizeof specifier, "%.*s", (int)(conversion + 1 - format), format);
        if (!*conversion || !strchr("cdiouxXpeEfgGaAs", *conversion)) {
            fail("CUDA's printf has no %s", specifier);
        }
        if (++count > MAX_ARGUMENTS) {
            fail("CUDA's printf takes at most %d arguments", MAX_ARGUMENTS);
        }
        if (strchr("eEfgGaA", *conversion)) {
            PRINT(specifier, NEXT(double));
        } else if (strchr("ps", *conversion)) {
            PRINT(specifier, NEXT(char *));
        } else if (is_long) {
            PRINT(specifier, NEXT(int64_t));
        } else {
            PRINT(specifier, NEXT(int32_t));
        }
        format = conversion + 1;
    }
    return count;
}
