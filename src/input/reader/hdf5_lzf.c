#include "input/reader/hdf5_lzf.h"

#include <errno.h>
#include <hdf5.h>
#include <limits.h>
#include <lzf.h>

enum {
    LZF_FILTER = 32000,
    CHUNK_BYTES_PARAMETER = 2
};

/* Replaces a chunk by its unpacked form, and returns the size of that, or 0. h5py notes that size
 * for numbers, but not for strings. */
static size_t unpack_chunk(unsigned flags, size_t parameter_count, const unsigned parameters[],
                           size_t size, size_t *capacity, void **chunk)
{
    size_t noted = parameter_count > CHUNK_BYTES_PARAMETER ? parameters[CHUNK_BYTES_PARAMETER] : 0;
    if (!(flags & H5Z_FLAG_REVERSE) || size == 0)
        return 0;
    for (size_t room = noted > 0 ? noted : size; room <= UINT_MAX; room *= 2) {
        void *unpacked = H5allocate_memory(room, false);
        if (!unpacked)
            return 0;
        size_t length = lzf_decompress(*chunk, (unsigned)size, unpacked, (unsigned)room);
        bool needs_room = length == 0 && errno == E2BIG;
        H5free_memory(length > 0 ? *chunk : unpacked);
        if (length > 0) {
            *chunk = unpacked;
            *capacity = room;
        }
        if (!needs_room)
            return length;
    }
    return 0;
}

void hdf5_register_lzf(void)
{
    H5Zregister(&(H5Z_class2_t){.version = H5Z_CLASS_T_VERS,
                                .id = LZF_FILTER,
                                .decoder_present = true,
                                .name = "lzf",
                                .filter = unpack_chunk});
}
