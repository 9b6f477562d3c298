#include "core/error.h"

#include "core/text.h"

#include <inttypes.h>
#include <stdarg.h>

static _Thread_local char message[512];

const char *corregen_last_error(void)
{
    return message;
}

const char *corregen_status_name(corregen_status status)
{
#define NAMED(constant) [constant] = #constant
    static const char *const names[] = {
        NAMED(CORREGEN_OK),           NAMED(CORREGEN_ERROR_ARGUMENT), NAMED(CORREGEN_ERROR_SETTING),
        NAMED(CORREGEN_ERROR_DATA),   NAMED(CORREGEN_ERROR_LIMIT),    NAMED(CORREGEN_ERROR_MEMORY),
        NAMED(CORREGEN_ERROR_STATE),  NAMED(CORREGEN_ERROR_NUMERIC),  NAMED(CORREGEN_ERROR_IO),
        NAMED(CORREGEN_ERROR_FORMAT), NAMED(CORREGEN_ERROR_CALLBACK), NAMED(CORREGEN_STOPPED)};
    return (unsigned)status < sizeof names / sizeof *names ? names[status] : "an unknown status";
}

void cg_set_error(const char *format, ...)
{
    /* An argument may point into the message that this one replaces. */
    char line[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    cg_vformat(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    memcpy(message, line, strlen(line) + 1);
}

corregen_status cg_callback_result(corregen_status status, const char *callback)
{
    if (status == CORREGEN_STOPPED)
        cg_set_error("the %s callback stopped the run", callback);
    else if (status != CORREGEN_OK)
        cg_set_error("the %s callback failed with status %d", callback, (int)status);
    return status;
}

corregen_status cg_check_count(int64_t count, int64_t least, int64_t most, const char *name)
{
    if (count < least)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s must be at least %" PRId64 ", not %" PRId64,
                       name, least, count);
    if (count > most)
        return CG_FAIL(CORREGEN_ERROR_LIMIT, "%s must be at most %" PRId64 ", not %" PRId64, name,
                       most, count);
    return CORREGEN_OK;
}
