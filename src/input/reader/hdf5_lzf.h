/* h5py compresses with LZF, which HDF5 does not know. Debian's plugin for it lacks its link to
 * liblzf and cannot be loaded. */
#ifndef INPUT_READER_HDF5_LZF_H
#define INPUT_READER_HDF5_LZF_H

/* For reading only. It may be called again. */
void hdf5_register_lzf(void);

#endif
