#include "core/abi.h"

#include "core/error.h"

static corregen_status shared_size(const void *hosts, size_t our_size, const char *name,
                                   size_t *size)
{
    if (!hosts)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT, "%s is NULL", name);
    memcpy(size, hosts, sizeof *size);
    if (*size < sizeof *size)
        return CG_FAIL(CORREGEN_ERROR_ARGUMENT,
                       "the size field of %s is not set; use CORREGEN_INIT", name);
    if (*size > our_size)
        *size = our_size;
    return CORREGEN_OK;
}

corregen_status cg_import(void *ours, size_t our_size, const void *hosts, const char *name)
{
    size_t size = 0;
    memset(ours, 0, our_size);
    CG_TRY(shared_size(hosts, our_size, name, &size));
    memcpy(ours, hosts, size);
    memcpy(ours, &our_size, sizeof our_size);
    return CORREGEN_OK;
}

corregen_status cg_export(void *hosts, const void *ours, size_t our_size, const char *name)
{
    size_t size = 0;
    CG_TRY(shared_size(hosts, our_size, name, &size));
    memcpy((char *)hosts + sizeof size, (const char *)ours + sizeof size, size - sizeof size);
    return CORREGEN_OK;
}
